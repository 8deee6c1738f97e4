/* The table and the JSON. */
#include "bench.h"

#include "base/json.h"

static const struct {
  const char *symbol, *json_name;
  int decimals;
} units[] = {
    [TIMES_THE_TIME] = {"x", "time_ratio", 3}, [TIMES_THE_RATE] = {"x", "rate_ratio", 3},
    [NANOSECONDS] = {" ns", "ns", 1},          [MICROSECONDS] = {" us", "us", 0},
    [MILLISECONDS] = {" ms", "ms", 1},         [KIBIBYTES] = {" KiB", "KiB", 0},
};

static const char *verdict(const struct row *row, const struct result *result) {
  if (result->outcome != MEASURED) return result->outcome == SKIPPED ? "skipped" : "failed";
  if (row->target == 0 || options.is_quick) return "ran";
  return (row->unit == TIMES_THE_RATE ? result->median >= row->target : result->median <= row->target) ? "met"
                                                                                                       : "missed";
}

struct cell {
  char text[48];
};

static struct cell duration_cell(double ns) {
  struct cell cell = {""};
  if (ns > 0) snprintf(cell.text, sizeof cell.text, "%.3f %s", ns / (ns < 1e6 ? 1e3 : 1e6), ns < 1e6 ? "us" : "ms");
  return cell;
}

static struct cell range_cell(const struct row *row, const double range[2], size_t count) {
  struct cell cell = {""};
  const int decimals = units[row->unit].decimals;
  if (count > 1) snprintf(cell.text, sizeof cell.text, "%.*f-%.*f", decimals, range[0], decimals, range[1]);
  return cell;
}

#define COLUMNS "%-20s %11s %11s %10s %14s %14s %12s  %s\n"

void print_table_head(void) {
  printf(COLUMNS, "row", "library", "baseline", "median", "processes", "quartiles", "target", "verdict");
}

void print_table_row(const struct row *row, const struct result *result) {
  if (result->outcome != MEASURED) {
    printf("%-20s %s: %s\n", row->name, verdict(row, result), result->reason);
    return;
  }
  static char devices[sizeof result->devices];
  if (result->devices[0] != 0 && strcmp(devices, result->devices) != 0) {
    memcpy(devices, result->devices, sizeof devices);
    printf("-- on %s\n", devices);
  }
  struct cell median, target = {""};
  const char *symbol = units[row->unit].symbol;
  snprintf(median.text, sizeof median.text, "%.*f%s", units[row->unit].decimals, result->median, symbol);
  if (row->target != 0)
    snprintf(target.text, sizeof target.text, "%s %g%s", row->unit == TIMES_THE_RATE ? ">=" : "<=", row->target,
             symbol);
  printf(COLUMNS, row->name, duration_cell(result->library_ns).text, duration_cell(result->baseline_ns).text,
         median.text, range_cell(row, result->extremes, result->processes).text,
         range_cell(row, result->quartiles, result->samples / result->processes).text, target.text,
         verdict(row, result));
}

static void print_json_row(FILE *file, const struct row *row, const struct result *result) {
  json_print_member(file, "name", row->name, ", ");
  json_print_member(file, "description", row->description, ", ");
  json_print_member(file, "verdict", verdict(row, result), ", ");
  if (result->outcome != MEASURED) {
    json_print_member(file, "reason", result->reason, "");
    return;
  }
  json_print_member(file, "devices", result->devices, ", ");
  json_print_member(file, "unit", units[row->unit].json_name, ", ");
  if (row->target != 0) fprintf(file, "\"target\": %g, ", row->target);
  if (result->baseline_ns > 0)
    fprintf(file, "\"library_ns\": %.1f, \"baseline_ns\": %.1f, ", result->library_ns, result->baseline_ns);
  fprintf(file, "\"median\": %.4f, \"lowest\": %.4f, \"highest\": %.4f, \"quartiles\": [%.4f, %.4f], ", result->median,
          result->extremes[0], result->extremes[1], result->quartiles[0], result->quartiles[1]);
  fprintf(file, "\"processes\": %zu, \"samples\": %zu, \"seconds\": %.2f", result->processes, result->samples,
          result->seconds);
}

bool write_json(const char *path, const struct result *results) {
  FILE *file = path != NULL ? fopen(path, "w") : stdout;
  if (file == NULL) return false;
  fprintf(file, "{\"quick\": %s, \"rows\": [", options.is_quick ? "true" : "false");
  const char *separator = "";
  for (size_t i = 0; i < row_count; i++) {
    if (results[i].outcome == NOT_RUN) continue;
    fprintf(file, "%s\n  {", separator);
    print_json_row(file, &rows[i], &results[i]);
    fputc('}', file);
    separator = ",";
  }
  fputs("\n]}\n", file);
  return fclose(file) == 0;
}
