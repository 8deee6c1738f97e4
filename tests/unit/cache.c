/* The rules of the disk cache, with a text standing for the compiler's work. */
#include "code/cache.h"

#include "base/settings.h"
#include "code/cache_libraries.h"
#include "files.h"
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool feature_is_enabled(enum feature feature) { return feature == FEATURE_CACHE; }

static void enter(void) {
  enter_scratch_folder();
  setenv("INTEROP_CACHE", "cache/below", 1);
}
TestSuite(cache, .init = enter);

static void (*while_compiling)(void);
static interop_format format;

/* Builds, and gives whether that was a hit. */
static bool hits(const char *text, const char *options) {
  static const char *const harmless[] = {"-O[0-3]", "-[gG]", "-lineinfo", NULL}, *const folders[] = {"system", NULL},
                           *const macros[] = {"__PICK_", NULL};
  const struct source source = {
      .format = format, .code = text, .size = strlen(text), .options = options, .users_options = options};
  struct cache cache;
  struct cached_build build;
  cache_open(&cache, &source, harmless);
  cache_add_file(&cache.key, "compiler");
  const bool is_hit = cache_find(&cache, &build);
  if (is_hit) {
    CHECK(build.size == source.size && memcmp(build.code, text, build.size) == 0 && strcmp(build.log, options) == 0);
  } else {
    cache_watch(&cache, &source, &(struct system_headers){folders, macros, "lib/picked/"});
    if (while_compiling) while_compiling();
    cache_store(&cache, (struct cached_build){text, source.size, options});
  }
  cache_close(&cache);
  return is_hit;
}

#define MISSES_ONCE(text, options) CHECK(!hits(text, options) && hits(text, options))
#define NEVER_HITS(text, options) cr_assert(!hits(text, options) && !hits(text, options), "%s %s", text, options)

/* Lends the path of a file in the cache's own folder. */
static const char *in_cache(const char *name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "cache/below/builds-%u/%s", geteuid(), name);
  return path;
}

static void set_age(const char *path, time_t seconds) {
  const struct timespec then = {.tv_sec = time(NULL) - seconds};
  CHECK(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0) == 0);
}

Test(cache, is_keyed_on_the_source_the_options_and_the_compiler) {
  MISSES_ONCE("a", "");
  MISSES_ONCE("b", "");
  MISSES_ONCE("a", "-D X=1 -O2");
  MISSES_ONCE("a", "-D X=2 -O2");
  CHECK(hits("a", ""));
  write_text_file("compiler", "1");
  MISSES_ONCE("a", "");
  write_text_file("compiler", "22");
  MISSES_ONCE("a", "");
  format = INTEROP_FORMAT_CUDA_C;
  MISSES_ONCE("a", "");
}

Test(cache, sees_a_header_change_appear_and_vanish) {
  static const char source[] = "#include <a.h>\n#if __has_include(<deep/er/optional.h>)\n#endif",
                    options[] = "-Ione -Itwo";
  write_text_file("two/a.h", "\xEF\xBB\xBF#include \"b.h\"");
  write_text_file("two/b.h", "1");
  set_age("two/b.h", 100);
  MISSES_ONCE(source, options);
  write_text_file("two/b.h", "1");
  write_text_file("two/unrelated.h", "");
  CHECK(hits(source, options));
  static const char *const edits[] = {"two/b.h", "one/a.h", "two/deep/er/optional.h", "include/b.h"};
  for (size_t i = 0; i < COUNT_OF(edits); i++) {
    write_text_file(edits[i], "2");
    set_age(edits[i], 100);
    MISSES_ONCE(source, options);
  }
  CHECK(unlink("one/a.h") == 0);
  MISSES_ONCE(source, options);
}

Test(cache, sees_a_link_lead_to_another_folder) {
  static const char source[] = "#include \"one/a.h\"\n#include \"link/a.h\"";
  write_text_file("one/a.h", "");
  write_text_file("two/a.h", "");
  CHECK(symlink("one", "link") == 0);
  MISSES_ONCE(source, "");
  CHECK(unlink("link") == 0 && symlink("two", "link") == 0);
  MISSES_ONCE(source, "");
}

static void edit_and_undo(void) {
  write_text_file("a.h", "2");
  write_text_file("a.h", "1");
}

Test(cache, keeps_no_build_whose_header_was_written_meanwhile) {
  write_text_file("a.h", "1");
  set_age("a.h", 100);
  while_compiling = edit_and_undo;
  CHECK(!hits("#include <a.h>", ""));
  while_compiling = NULL;
  MISSES_ONCE("#include <a.h>", "");
}

Test(cache, keeps_only_the_build_with_the_latest_headers) {
  static const char *const texts[] = {"1", "2", "1"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    write_text_file("a.h", texts[i]);
    MISSES_ONCE("#if 0\n#include <a.h>\n#endif", "");
  }
  only_match(in_cache("*"));
}

static void delete_cache(void) { CHECK(rmdir(in_cache("")) == 0 && rmdir("cache/below") == 0); }

Test(cache, may_be_deleted_during_a_build) {
  while_compiling = delete_cache;
  CHECK(!hits("a", ""));
  while_compiling = NULL;
  MISSES_ONCE("a", "");
}

/* A file server may report a full disk or a lost file only when the file is closed or renamed. The linker puts these
 * in the place of the C library's. */
static enum { NO_CALL, CLOSING, RENAMING } failing_call;
static void (*before_renaming)(void);

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_close(int file), __real_renameat(int folder, const char *name, int new_folder, const char *new_name);

int __wrap_close(int file) {
  const bool fails = failing_call == CLOSING && (fcntl(file, F_GETFL) & O_ACCMODE) == O_WRONLY;
  const int result = __real_close(file);
  return fails ? (errno = EDQUOT, -1) : result;
}

int __wrap_renameat(int folder, const char *name, int new_folder, const char *new_name) {
  if (before_renaming) before_renaming();
  return failing_call == RENAMING ? (errno = ESTALE, -1) : __real_renameat(folder, name, new_folder, new_name);
}
/* NOLINTEND(bugprone-reserved-identifier) */

Test(cache, leaves_nothing_when_a_file_server_refuses_late) {
  MISSES_ONCE("a", "");
  for (failing_call = CLOSING; failing_call <= RENAMING; failing_call++) {
    NEVER_HITS("b", "");
    only_match(in_cache("*"));
  }
}

static off_t size_aside;

static void look_at_the_only_file(void) {
  struct stat status;
  const char *path = only_match(in_cache("*"));
  CHECK(strstr(path, ".part") && stat(path, &status) == 0);
  size_aside = status.st_size;
}

Test(cache, gives_an_entry_its_name_only_once_it_is_whole) {
  struct stat status;
  before_renaming = look_at_the_only_file;
  MISSES_ONCE("a", "");
  CHECK(stat(only_match(in_cache("*.build")), &status) == 0 && status.st_size == size_aside);
}

/* Many clusters mount their file systems without locks. */
Test(cache, needs_no_lock) {
  write_text_file("a.h", "1");
  MISSES_ONCE("#include <a.h>", "");
  const int entry = open(only_match(in_cache("*")), O_RDWR), folder = open(in_cache(""), O_RDONLY);
  CHECK(flock(entry, LOCK_EX) == 0 && flock(folder, LOCK_EX) == 0);
  CHECK(fcntl(entry, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0);
  alarm(SECONDS_UNTIL_HUNG);
  CHECK(hits("#include <a.h>", ""));
  write_text_file("a.h", "2");
  MISSES_ONCE("#include <a.h>", "");
  CHECK(only_match(in_cache("*")) && close(entry) == 0 && close(folder) == 0);
}

Test(cache, keeps_no_build_whose_inputs_are_unknown) {
  write_text_file("date.h", "const char *built = __DATE__;");
  write_text_file("system/odd.h", "#include UNKNOWN");
  static const char *const cases[][2] = {{"#include NAME", ""},       {"#if __has_include(NAME)", ""},
                                         {"#include <date.h>", ""},   {"PASTE(__TI, ME__)", ""},
                                         {"", "-DNOW=__TIME__"},      {"", "--unknown"},
                                         {"", "-I'two words'"},       {"#include <odd.h>", ""},
                                         {"#include __PICK_ONE", ""}, {"#define __PICK_ROOT mine", ""},
                                         {"#define lib mine", ""},    {"", "-Dpicked=mine"},
                                         {"__TIMESTAMP__", ""},       {"?\?=include <a.h>", ""},
                                         {"%:include <a.h>", ""},     {"#include <pipe.h>", ""}};
  CHECK(mkfifo("pipe.h", 0600) == 0);
  for (size_t i = 0; i < COUNT_OF(cases); i++) NEVER_HITS(cases[i][0], cases[i][1]);
  MISSES_ONCE("/* __DATE__ */ __TIME_T_TYPE\n#define pick", "");
}

Test(cache, follows_the_macros_of_the_compilers_own_headers) {
  static const char source[] = "#include <lib/all.h>";
  write_text_file("system/lib/all.h", "#define LIB_HAS_INCLUDE(name) __has_include(name)\n"
                                      "#if LIB_HAS_INCLUDE(<extra.h>)\n#endif\n#include __PICK_SORT");
  write_text_file("system/lib/picked/gpu/detail/sort.h", "#include <lib/helper.h>");
  write_text_file("system/lib/helper.h", "");
  MISSES_ONCE(source, "-Imine");
  MISSES_ONCE(source, "-I./system/");
  static const char *const edits[] = {"system/lib/helper.h", "system/lib/picked/gpu/detail/sort.h",
                                      "mine/lib/picked/gpu/detail/sort.h", "mine/extra.h"};
  for (size_t i = 0; i < COUNT_OF(edits); i++) {
    write_text_file(edits[i], "int changed;");
    MISSES_ONCE(source, "-Imine");
  }
}

Test(cache, keeps_debugging_information_apart_by_folder) {
  char folder[PATH_MAX];
  CHECK(getcwd(folder, sizeof folder) && setenv("INTEROP_CACHE", folder, 1) == 0);
  MISSES_ONCE("a", "");
  static const char *const options[] = {"-g", "-G", "-lineinfo"};
  for (size_t i = 0; i < COUNT_OF(options); i++) MISSES_ONCE("a", options[i]);
  CHECK(mkdir("other", 0700) == 0 && chdir("other") == 0 && hits("a", ""));
  for (size_t i = 0; i < COUNT_OF(options); i++) MISSES_ONCE("a", options[i]);
}

Test(cache, builds_again_after_any_damage) {
  MISSES_ONCE("a", "");
  const char *path = only_match(in_cache("*"));
  struct stat status;
  CHECK(stat(path, &status) == 0 && (status.st_mode & 077) == 0);
  for (off_t at = 0; at < status.st_size; at++) {
    const int file = open(path, O_RDWR);
    unsigned char byte;
    CHECK(pread(file, &byte, 1, at) == 1);
    byte ^= 1 << at % 8;
    CHECK(pwrite(file, &byte, 1, at) == 1 && close(file) == 0 && !hits("a", "") && truncate(path, at) == 0);
    MISSES_ONCE("a", "");
  }
  CHECK(unlink(path) == 0 && mkfifo(path, 0600) == 0);
  MISSES_ONCE("a", "");
  CHECK(rename("cache", "deleted") == 0);
  MISSES_ONCE("a", "");
}

Test(cache, does_not_take_the_entry_of_another_key) {
  char first[PATH_MAX];
  MISSES_ONCE("a", "");
  snprintf(first, sizeof first, "%s", only_match(in_cache("*")));
  CHECK(unlink(first) == 0 && !hits("b", "") && rename(only_match(in_cache("*")), first) == 0);
  MISSES_ONCE("a", "");
}

Test(cache, does_without_a_folder_that_is_unusable_or_open_to_others) {
  MISSES_ONCE("a", "");
  CHECK(chmod(in_cache(""), 0777) == 0);
  NEVER_HITS("a", "");
  CHECK(chmod(in_cache(""), 0700) == 0 && hits("a", ""));
  struct rlimit usual;
  CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0 && setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max}) == 0);
  const bool is_hit = (hits("b", ""), hits("b", ""));
  CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0 && !is_hit && only_match(in_cache("*")));
  setenv("INTEROP_CACHE", "/dev/null", 1);
  NEVER_HITS("a", "");
}

Test(cache, makes_a_private_folder_and_does_without_one_of_another_user) {
  struct stat status;
  MISSES_ONCE("a", "");
  CHECK(stat(in_cache(""), &status) == 0 && (status.st_mode & 077) == 0);
  if (chown(in_cache(""), geteuid() + 1, (gid_t)-1) != 0) cr_skip_test("only root can give a folder away");
  NEVER_HITS("a", "");
}

Test(cache, is_where_the_variables_say) {
  char folder[PATH_MAX];
  CHECK(getcwd(folder, sizeof folder));
  setenv("INTEROP_CACHE", "", 1);
  setenv("HOME", folder, 1);
  setenv("XDG_CACHE_HOME", "relative", 1);
  MISSES_ONCE("a", "");
  only_match(".cache/interop/builds-*/*.build");
  setenv("XDG_CACHE_HOME", folder, 1);
  MISSES_ONCE("a", "");
  only_match("interop/builds-*/*.build");
}

/* Lends the path of a made-up entry in the group of the real one. The higher its number, the older it is. */
static const char *neighbour(char group, unsigned number) {
  char name[32];
  snprintf(name, sizeof name, "%c%015x.build", group, number);
  return in_cache(name);
}

static void check_keeps_newest(unsigned made, off_t size, unsigned kept) {
  MISSES_ONCE("a", "");
  const char *real = only_match(in_cache("*")), group = strrchr(real, '/')[1];
  for (unsigned i = 0; i < made; i++) {
    write_text_file(neighbour(group, i), "");
    CHECK(truncate(neighbour(group, i), size) == 0);
    set_age(neighbour(group, i), 10 + i);
  }
  CHECK(unlink(real) == 0);
  MISSES_ONCE("a", "");
  for (unsigned i = 0; i < made; i++) CHECK_EQUAL(access(neighbour(group, i), F_OK) == 0, i < kept);
}

Test(cache, is_bounded_in_bytes) { check_keeps_newest(6, 10 << 20, 3); }

Test(cache, is_bounded_in_files) { check_keeps_newest(260, 0, 255); }

Test(cache, keeps_no_entry_of_more_than_32_mib) {
  static const char *const no_options[] = {NULL};
  const struct source source = {.code = "a", .size = 1, .options = "", .users_options = ""};
  const size_t size = (32 << 20) + 1;
  char *code = calloc(size, 1);
  struct cache cache;
  struct cached_build build;
  MISSES_ONCE("b", "");
  cache_open(&cache, &source, no_options);
  CHECK(code && !cache_find(&cache, &build));
  cache_watch(&cache, &source, &(struct system_headers){no_options, no_options, "none/"});
  cache_store(&cache, (struct cached_build){code, size, ""});
  cache_close(&cache);
  free(code);
  only_match(in_cache("*"));
  CHECK(hits("b", ""));
}

Test(cache, counts_a_hit_as_a_use) {
  MISSES_ONCE("a", "");
  const char *path = only_match(in_cache("*"));
  struct stat status;
  set_age(path, 10000);
  CHECK(hits("a", "") && stat(path, &status) == 0 && time(NULL) - status.st_mtime < 5000);
}

Test(cache, removes_what_killed_writers_left_and_nothing_of_others) {
  static const char *const names[] = {"0123456789abcdef.part", "notes.part", "0123456789abcdef.txt", "../old.build"};
  MISSES_ONCE("a", "");
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    write_text_file(in_cache(names[i]), "");
    set_age(in_cache(names[i]), 605);
  }
  write_text_file(in_cache("1123456789abcdef.part"), "");
  set_age(in_cache("1123456789abcdef.part"), 540);
  MISSES_ONCE("b", "");
  for (size_t i = 0; i < COUNT_OF(names); i++) CHECK_EQUAL(access(in_cache(names[i]), F_OK) == 0, i > 0);
  CHECK(access(in_cache("1123456789abcdef.part"), F_OK) == 0);
}

/* Each process has a header of its own, so they keep replacing one entry. */
Test(cache, serves_many_processes_at_once) {
  enum { PROCESSES = 8 };
  char folder[PATH_MAX];
  CHECK(getcwd(folder, sizeof folder) && setenv("INTEROP_CACHE", folder, 1) == 0);
  write_text_file("0/a.h", "0");
  write_text_file("1/a.h", "1");
  for (int i = 0; i < PROCESSES; i++) {
    if (fork() != 0) continue;
    const bool has_moved = chdir(i % 2 ? "1" : "0") == 0;
    for (int j = 0; j < 100; j++) hits("#include <a.h>", "");
    _exit(!has_moved);
  }
  for (int i = 0, status = -1; i < PROCESSES; i++) CHECK(wait(&status) > 0 && status == 0);
  only_match("builds-*/*");
}
