/* PoCL, which builds and runs the test driver's kernels. It is opened only when the first module is created. */
#ifndef TEST_ZE_OPENCL_H
#define TEST_ZE_OPENCL_H

#include "driver.h"

/* A cl_program and the names of its kernels, separated by ';', from malloc. NULL if the SPIR-V doesn't build. */
void *opencl_build(const void *spirv, size_t size, char **names);
void opencl_release_program(void *program);

/* The number of the kernel's parameters, or -1 if the program lacks it. */
int opencl_count_parameters(void *program, const char *name);
/* Sets the kernel's cl_kernels and properties, from its name. */
void opencl_create_kernel(void *program, struct kernel *kernel);
void opencl_release_kernel(struct kernel *kernel);
/* Sets the kind of an argument from its parameter, and tells whether it fits. */
bool opencl_check_argument(const struct kernel *kernel, uint32_t index, struct argument *argument);

/* Runs a launch to its end. Needs no lock. */
void opencl_run(const struct command *command);

#endif
