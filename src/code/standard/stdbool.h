/* C99's <stdbool.h> for portable programs. Both languages of the devices have bool, true and false as keywords. */
#ifndef INTEROP_DETAIL_STDBOOL_H
#define INTEROP_DETAIL_STDBOOL_H

#ifdef __cplusplus
#define true true
#define false false
#else /* only C++ knows the keywords in an #if */
#define true 1
#define false 0
#endif
#define bool bool
#define __bool_true_false_are_defined 1

#endif
