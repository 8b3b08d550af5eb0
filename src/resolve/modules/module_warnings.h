/* What the user should know about the modules that a profile has frames in. */
#pragma once

#include "profile/building/builder.h"
#include "resolve/modules/modules.h"

/* How the warning about files that were not found starts. */
#define MISSING_FILES_WARNING "no names for "

/* Damage, wrong build ids, refused files. Call it before the module is closed. */
void warn_about_module(struct builder *builder, const struct code_module *module);
/* One warning for all the files that were not found, and one for generated code without names. */
void warn_about_missing_names(struct builder *builder, const struct modules *modules);
