/* Works out which kernels of a portable source can't see their groups, and so can run in any.
 *
 * No compiler tells, so this follows names: a kernel sees its group if it mentions a name that does, or a function or a
 * macro that mentions one. All branches of an #if count. Whatever it can't follow counts as seeing the group. */
#ifndef CODE_OUTLINE_H
#define CODE_OUTLINE_H

#include "base/error.h"
#include "code/token.h"

struct outline;

/* `texts` are the source, all its headers, and its options' macros. They must outlive the outline. */
interop_status outline_create(const char *const *texts, size_t count, struct outline **outline);
void outline_destroy(struct outline *outline);

/* These three accept NULL, as an outline that knows nothing. */
bool outline_is_blind_to_group(const struct outline *outline, struct token kernel);
/* Whether it names a function that needs the size of the range, and can be given a parameter for that. */
bool outline_needs_size(const struct outline *outline, struct token name);
/* Whether it names a macro with no parameters. */
bool outline_is_replaced(const struct outline *outline, struct token name);

bool outline_has_name(const struct outline *outline, struct token name);
/* Whether the program itself declares a function of that name. */
bool outline_has_function(const struct outline *outline, struct token name);

#endif
