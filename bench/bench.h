/* What a row of the benchmark is, and what it measures with. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <interop/interop.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { KIB = 1 << 10, MIB = 1 << 20, MAX_PROCESSES = 99 };

/* A row's figure. The first two compare the library with a baseline, and the rest stand alone. */
enum unit { TIMES_THE_TIME, TIMES_THE_RATE, NANOSECONDS, MICROSECONDS, MILLISECONDS, KIBIBYTES };

/* How many processes run a row, unless --processes says. Every one repeats the row's set-up. */
enum processes {
  USUAL = 5,
  SLOW = 3, /* the set-up, or a single sample, takes a second or more */
  ONCE = 1, /* the figure is no time, or each sample has a new process already */
};

struct row {
  const char *name, *description;
  void (*run)(void); /* NULL if the build lacks a backend that it needs */
  enum unit unit;
  double target;       /* a floor for TIMES_THE_RATE, else a ceiling; 0 for none */
  const char *disable; /* added to $INTEROP_DISABLE, in a process of the row's own */
  enum processes processes;
};

/* As `disable`, for a row that memory left in the pools by earlier rows would flatter. */
#define OWN_PROCESS ""

enum outcome { NOT_RUN, MEASURED, SKIPPED, FAILED };

/* What one process found, or several together. */
struct result {
  enum outcome outcome;
  size_t processes, samples;
  double median, quartiles[2];
  double extremes[2];             /* the lowest and the highest median of a process */
  double library_ns, baseline_ns; /* medians for one operation; 0 if the figure stands alone */
  double seconds;                 /* that the row took, with its set-up */
  char devices[256], reason[1024];
};

struct options {
  bool is_quick;
  double seconds;   /* of samples in a row, which its processes share */
  size_t processes; /* 0 leaves it to each row */
};

extern struct options options;
extern const struct row rows[];
extern const size_t row_count;

static inline size_t processes_of(const struct row *row) {
  return options.processes != 0 ? options.processes : options.is_quick ? 1 : row->processes;
}

/* Runs a row in this process. If it fails, `result` says why and the process ends. */
void run_row(const struct row *row, struct result *result);

/* Each figure is the median of the processes' own. Takes at least one result, and all must have been measured. */
struct result combine_results(const struct result *results, size_t count);

/* Both leave the row at once, without cleaning up. Skip only before creating anything large. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void skip(const char *format, ...);

#define CHECK(call) ((call) == INTEROP_OK ? (void)0 : fail("%s", interop_last_error()->message))

/* Names the device in the result, or skips the row if it is absent. */
interop_device *need_device(const char *selector);

/* Gives zeroed memory, or fails the row. */
void *allocate(size_t count, size_t size);

static inline size_t full_or_quick(size_t full, size_t quick) { return options.is_quick ? quick : full; }

/* Does a short run of work, to its end on the device, and returns how many operations that was. */
typedef size_t round_function(void *state);

/* The same, with `size` of whatever a growth row has many of. */
typedef size_t sized_round_function(void *state, size_t size);

/* In a round, these leave what comes before, or after, out of its time. */
void restart_clock(void);
void stop_clock(void);

/* Times one round, for a row that has a choice to make before it takes samples. */
double ns_per_operation(round_function *round, void *state);

/* This process's resident memory. */
double resident_bytes(void);

/* Each of these gives the row its figure. */
void compare_rounds(round_function *library, round_function *baseline, void *state);
void compare_sizes(sized_round_function *round, void *state, size_t base, size_t factor);
void time_rounds(round_function *library, void *state, size_t samples);
void report_times(const double *ns, size_t count);
void report_bytes(double bytes);

void print_table_head(void);
void print_table_row(const struct row *row, const struct result *result);
/* Prints to standard output if `path` is NULL. Returns false if the file couldn't be written. */
bool write_json(const char *path, const struct result *results);

#endif
