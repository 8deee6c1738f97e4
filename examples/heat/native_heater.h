/* The heater as raw driver calls, on the library's queue and memory. */
#ifndef EXAMPLES_NATIVE_HEATER_H
#define EXAMPLES_NATIVE_HEATER_H

#include "heat/plate.h"

/* Readies heat_natively for the backend, and gives the name of the driver's function; NULL if it has none here. */
const char *native_heater_load(interop_backend backend);

heater heat_natively;

#endif
