/* What the layer's files share. */
#ifndef TESTS_OPENCL_LAYER_H
#define TESTS_OPENCL_LAYER_H

#define CL_TARGET_OPENCL_VERSION 300
#include "answer.h"
#include "quirks.h"

#include <CL/cl_layer.h>

extern __attribute__((visibility("default"))) struct quirks_state quirks_state;

/* Each replaces entries of the table, and passes calls on to those that were there. */
void act_as_nvidia(cl_icd_dispatch *table);
void act_as_intel(cl_icd_dispatch *table);
void act_as_crowd(cl_icd_dispatch *table);
void act_as_kinds(cl_icd_dispatch *table);
void act_as_old(cl_icd_dispatch *table);
void act_as_hand_over(cl_icd_dispatch *table);

/* Aborts with the words if the driver that is played would crash or hang. */
void require(bool holds, const char *otherwise);

#endif
