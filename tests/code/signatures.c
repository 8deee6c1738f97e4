#include "code/signatures.h"

#include "support.h"

#include <stdio.h>
#include <string.h>

Test(signatures, are_exact_or_absent) {
  static const struct {
    const char *code, *options, *types; /* of the kernel k, each followed by a semicolon */
  } cases[] = {
      {"kernel void k(global const float *restrict x, __local uint *t, constant uchar *c, ulong n) {}", "",
       "const float*;local uint32_t*;const uint8_t*;uint64_t;"},
      {"extern \"C\" __global__ void __launch_bounds__(256) k(double const *const x, const size_t n, char c) {}", "",
       "const double*;uint64_t;char;"},
      {"__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(unsigned long long a, signed char b) {}", "",
       "uint64_t;int8_t;"},
      {"INTEROP_KERNEL void k(void) {}", "", ""},
      {"__global__ void k() {}", "", ""},
      {"__global__ void k(void *p, float **q, struct s v, short int i) {}", "", "void*;float**;struct s;int16_t;"},
      {"__global__ void k(float *, int);\n__global__ void k(float *x, /* count */ int n) {}", "", "float*;int32_t;"},
      {"typedef unsigned int uint32_t; typedef uint32_t id;\n#define IN const id\n__global__ void k(IN *x) {}", "",
       "const uint32_t*;"},
      {"typedef struct { float x; } point; __global__ void k(point p) {}", "", "point;"},
      {"typedef float quad __attribute__((vector_size(16))); __global__ void k(quad p) {}", "", "quad;"},
      {"typedef float row[4]; typedef float *floats; __global__ void k(row *r, floats f) {}", "", "row*;float*;"},
      {"typedef global const float *in;\n#define OUT global float *\nkernel void k(in x, OUT y, const OUT z) {}", "",
       "const float*;float*;const float*;"},
      {"typedef float *floats; typedef floats same; __global__ void k(const floats a, floats const b, const same c) {}",
       "", "float*;float*;float*;"},
      {"typedef float *a, b; typedef void (*call)(int *); __global__ void k(b x, call f) {}", "", "b;call;"},
      {"using namespace n; using real = float; using in = const real *; __global__ void k(in x, const real *y) {}", "",
       "const float*;const float*;"},
      {"using two = pair<int, int>; __global__ void k(two *x) {}", "", "two*;"},
      {"kernel void k(global const float *x) {}", "-Dconst=", "float*;"},
      {"#define __constant __global\nkernel void k(__constant float *x) {}", "", "float*;"},
      {"kernel void k(global const float x[], global int y[N + 1], int n) {}", "", "const float*;int32_t*;int32_t;"},
      {"__global__ void k(float x[][4]) {}", "", NULL},
      {"__global__ void k(T *x) {}", "-DT=double", "double*;"},
      {"#ifndef T\n#define T float\n#endif\n__global__ void k(T *x) {}", "-DT=double", "T*;"},
      {"#if A\ntypedef float real;\n#else\ntypedef double real;\n#endif\n__global__ void k(real x) {}", "", "real;"},
      {"#define T T\n__global__ void k(T x) {}", "", "T;"},
      {"#if A\n__global__ void k(int a) {}\n#else\n__global__ void k(int b) {}\n#endif", "", "int32_t;"},
      {"#if A\n__global__ void k(int a) {}\n#else\n__global__ void k(float a) {}\n#endif", "", NULL},
      {"#if A\n#define float double\n#endif\n__global__ void k(float *x) {}", "", NULL},
      {"__global__ void k(int a\n#if A\n, int b\n#endif\n) {}", "", NULL},
      {"#define BOTH int a, int b\n__global__ void k(BOTH) {}", "", NULL},
      {"__global__ void k(pair<int, float> p) {}", "", NULL},
      {"__global__ void k(long double x) {}", "", NULL},
      {"#include NAME\n__global__ void k(float x) {}", "", NULL},
      {"// __global__ void k(int a) {}\nint kernel; void k(int a) {}", "", NULL},
      {"__global__ void k(int a", "", NULL},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct bytes list = {0};
    struct headers headers;
    ASSERT_OK(headers_find(cases[i].code, cases[i].options, &headers));
    ASSERT_OK(signatures_read(&(struct source){.code = cases[i].code, .options = cases[i].options}, &headers, &list));
    headers_free(&headers);
    size_t count = 0;
    const char *type = signatures_find(&list, "k", &count);
    char all[256] = "", *end = all;
    for (size_t j = 0; type && j < count; j++, type += strlen(type) + 1) end += sprintf(end, "%s;", type);
    cr_expect_str_eq(type ? all : "none", cases[i].types ? cases[i].types : "none", "%s gave %s", cases[i].code, all);
    bytes_free(&list);
  }
}
