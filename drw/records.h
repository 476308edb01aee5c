/* A geometry's table for shaders: a record for each instance, and then the values of each material. */
#ifndef DRW_RECORDS_H
#define DRW_RECORDS_H

#include "drw/geometry.h"

/* Drops the table, and finds the materials' places in the next. Returns how many instances the device has room for. */
size_t drw_records_lay_out(drw_geometry *geometry);

/* Makes the table if there is none, and writes the records if they are stale. */
void drw_records_upload(drw_geometry *geometry);

#endif
