/*
 * The retained scene, which a profile and a program change: a main scene, parts that are placed in it under names of
 * their own, and edits to single objects. The scenes that it holds never change, so many parts can share one. Names are
 * its handles, and they stay valid whatever else is edited.
 *
 * flatten.h turns it into the one scene that is drawn. That depends only on what the assembly holds, not on the order
 * of the calls that led there.
 */
#ifndef SCENE_ASSEMBLY_H
#define SCENE_ASSEMBLY_H

#include "base/resources.h"
#include "scene/scene.h"

/* A scene that is placed in another. It has a node of its own name, and its objects are called NAME/OBJECT. */
typedef struct {
    char *name;
    scene *source;
    resource *file; /* Keeps the source in the cache of files. NULL if a program has built it. */
    affine transform;
    GArray *clips; /* The indices of the source's animations that play. */
    double offset; /* By how many frames they are delayed. */
    bool loop;
    bool is_from_profile;
} scene_part;

typedef struct {
    scene *main;
    GTree *parts;       /* scene_part, in the order of their names. */
    GHashTable *places; /* For an object's name, a scene_track in the world. Its times are frames. */
    GHashTable *nodes;  /* Of `main`, by scene_index_nodes, once a name has been looked up. */

    /*
     * For an object's name, a scene whose only mesh replaces the object's. Its only source is the object's scene, and
     * its only file has the positions as they were given.
     */
    GHashTable *shapes;
} assembly;

/* It takes a reference to the main scene. */
assembly *assembly_new(scene *main);
assembly *assembly_copy(const assembly *self);
void assembly_free(assembly *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assembly, assembly_free)

/* A copy of its `places`. */
GHashTable *assembly_copy_places(const assembly *self);

/* A copy in which each scene that has a timeline is replaced by its state. `clips` and `loops` are the main scene's. */
assembly *assembly_at(const assembly *self, const GArray *clips, bool loops, double time, double fps, GError **error);

void assembly_set_main(assembly *self, scene *main);

/* Copies the part, and takes references to what it points to. It fails if the name is taken by another part. */
bool assembly_add(assembly *self, const scene_part *part, GError **error);

/* Fails if a part or one of its objects would share its name with an object that is there, or the name is invalid. */
bool assembly_check_names(assembly *self, const scene_part *part, GError **error);

/* Removes a part, and the edits to its objects. False if there is no such part. */
bool assembly_remove(assembly *self, const char *name);

/* Removes the profile's parts, but leaves the edits to their objects for those that are added in their place. */
void assembly_remove_profile_parts(assembly *self);

/*
 * After scenes have been replaced or read again, applies the edits to the objects that have those names now. It drops
 * an edit whose object is gone, or whose mesh has another number of vertices.
 */
void assembly_reapply_edits(assembly *self);

/* An object, in the scene that it comes from. The node of a part's own name may be -1, if its source has none. */
typedef struct {
    const scene *source; /* NULL if there is no such object. */
    int node;
} assembly_object;

/* Takes a name as unique_names.h gives it for the flat scene. */
assembly_object assembly_find(assembly *self, const char *name);

/* Holds an object that exists at a place: in one frame, or with NULL `frame` in all. A NULL transform releases it. */
void assembly_place(assembly *self, const char *name, const double *frame, const affine *transform);

/* Replaces the positions of an object that exists. They are in the order of its source, primitive after primitive. */
bool assembly_set_vertices(assembly *self, const char *name, const float *positions, size_t count, GError **error);

#endif
