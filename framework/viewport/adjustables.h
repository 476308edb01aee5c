/* Lists what the panel can change in a scene, in a form that outlasts the renderer and its engine. */
#ifndef VIEWPORT_ADJUSTABLES_H
#define VIEWPORT_ADJUSTABLES_H

#include "framework/viewport/document.h"

void adjustables_gather(const renderer *host, document_info *info);

#endif
