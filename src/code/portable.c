#include "code/portable.h"

#include "code/assembly.h"
#include "code/inflate.h"
#include "code/option_macros.h"
#include "prelude.inc"

#include <pthread.h>
#include <stdlib.h>

static void unpack_prelude(void) { inflate_text(packed_prelude, prelude); }

struct job {
  struct assembly assembly;
  const char *code;
  const struct headers *headers;
  struct header_copies copies;
  struct option_macros macros;
  struct outline *outline;
  struct long_longs long_longs;
  bool has_long_long, has_long_long_in_headers;
  bool has_failed; /* in some attempt */
};

static interop_status study(struct job *job) {
  const char *options = job->assembly.plain->options;
  TRY(option_macros_split(options, true, &job->macros));
  job->assembly.options = job->macros.options;
  TRY(header_copies_list(job->headers, options, &job->copies));
  const char **texts = calloc(job->copies.count + 3, sizeof *texts);
  if (!texts) return FAIL_NO_MEMORY();
  size_t count = 0;
  for (; count < job->copies.count; count++) texts[count] = job->copies.items[count].original->text;
  texts[count++] = job->code;
  texts[count++] = job->macros.early;
  texts[count++] = job->macros.late;
  interop_status status = outline_create(texts, count, &job->outline);
  if (status == INTEROP_OK) status = long_longs_find(texts, count, &job->long_longs);
  free((void *)texts);
  return status;
}

/* Tries the rewriting out on every file, and keeps of it what is needed and can be had. */
static void settle(struct job *job, struct rewriting *rewriting) {
  struct rewriting trial = *rewriting;
  trial.copies = &job->copies;
  trial.changes = trial.long_long_count = 0;
  for (size_t i = 0; i < job->copies.count; i++)
    rewrite(&trial, job->copies.items[i].original, job->copies.items[i].original->text, NULL);
  const bool changes_headers = trial.changes > 0;
  job->has_long_long_in_headers = trial.long_long_count > 0;
  rewrite(&trial, NULL, job->code, NULL);
  rewrite(&trial, NULL, job->macros.early, NULL);
  rewrite(&trial, NULL, job->macros.late, NULL);
  job->has_long_long = trial.long_long_count > 0;
  if (rewriting->outline && (!trial.has_guarded || (changes_headers && job->copies.is_ambiguous))) {
    rewriting->outline = NULL;
    settle(job, rewriting);
  } else if ((changes_headers || job->copies.are_needed) && !job->copies.is_ambiguous) {
    rewriting->copies = &job->copies;
  }
}

static interop_status add_macros(struct job *job, struct rewriting *rewriting, const char *directives) {
  if (!*directives) return INTEROP_OK;
  char *text = rewrite_to_string(rewriting, NULL, directives);
  if (!text) return FAIL_NO_MEMORY();
  assembly_add_to_front(&job->assembly, "\n#line 1 \"<options>\"\n");
  assembly_add_to_front(&job->assembly, text);
  free(text);
  return INTEROP_OK;
}

/* Has additions.h define these as in C. A program that has a function of such a name keeps that. */
static void ask_for_absolutes(struct job *job, struct rewriting *rewriting) {
  static const char *const names[] = {"abs", "labs", "llabs"};
  for (size_t i = 0; rewriting->mends && i < sizeof names / sizeof *names; i++) {
    const struct token name = token_between(TOKEN_WORD, names[i], strchr(names[i], '\0'));
    if (outline_has_function(job->outline, name) ||
        (job->headers->is_complete && !outline_has_name(job->outline, name)))
      continue;
    rewriting->has_mended = true;
    assembly_add_to_front(&job->assembly, "#define INTEROP_DETAIL_WANTS_");
    assembly_add_to_front(&job->assembly, names[i]);
    assembly_add_to_front(&job->assembly, "\n");
  }
}

/* A directive that tells why OpenCL's answers could be wrong, or NULL. It only warns where the source is to blame and
 * may well be right, as it is with small numbers. */
static const char *find_complaint(const struct job *job, const struct rewriting *rewriting, bool lacks_copies) {
  if (job->long_longs.is_beyond_us)
    return "#error macros make a long long that can not be given 64 bits in OpenCL C; write int64_t or INT64_C";
  if (lacks_copies && job->has_long_long_in_headers)
    return "#error a header has long long, which has 128 bits in OpenCL C unless the header is copied";
  if (lacks_copies && job->copies.has_rivals)
    return "#error the current folder has a header with the name of one that -I gives, which must then be copied";
  if (!job->long_longs.is_complete || (!rewriting->mends && job->has_long_long) ||
      (!rewriting->copies && job->has_long_long_in_headers))
    return "#pragma message(\"long long may have 128 bits, as some code could not be rewritten; write int64_t\")";
  return NULL;
}

static interop_status build_with(struct job *job, struct rewriting *rewriting, int folder, bool lacks_copies) {
  struct assembly *assembly = &job->assembly;
  assembly->front.size = 0;
  ask_for_absolutes(job, rewriting);
  TRY(add_macros(job, rewriting, job->macros.early));
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, unpack_prelude);
  bytes_add(&assembly->front, prelude, sizeof prelude - 1);
  const char *complaint = find_complaint(job, rewriting, lacks_copies);
  if (complaint) {
    assembly_add_to_front(assembly, "\n#ifdef INTEROP_DETAIL_OPENCL\n");
    assembly_add_to_front(assembly, complaint);
    assembly_add_to_front(assembly, "\n#endif\n");
  }
  TRY(add_macros(job, rewriting, job->macros.late));
  /* So that the compiler's messages count the user's lines, and tell them from the dialect's. */
  assembly_add_to_front(assembly, "\n#line 1 \"source\"\n");
  return assembly_build(assembly, rewriting, folder);
}

/* A source may well build without the folder, so the lack of it is an error only if the build fails. */
static interop_status build_without_folder(struct job *job, struct rewriting *rewriting,
                                           const struct standard_folder *folder) {
  const bool was_ambiguous = job->copies.is_ambiguous;
  job->copies.is_ambiguous = true;
  rewriting->copies = NULL;
  settle(job, rewriting);
  job->copies.is_ambiguous = was_ambiguous;
  return assembly_blame_folder(build_with(job, rewriting, -1, !was_ambiguous), folder);
}

static interop_status attempt(struct job *job, struct rewriting *rewriting) {
  rewriting->is_portable = true;
  rewriting->long_longs = &job->long_longs;
  settle(job, rewriting);
  rewrite(rewriting, NULL, job->code, NULL);
  if (!rewriting->has_includes && job->headers->is_complete) return build_with(job, rewriting, -1, false);
  struct standard_folder folder;
  standard_folder_create(&folder, true);
  TRY_ELSE(assembly_add_copies(&job->assembly, rewriting, &folder), standard_folder_remove(&folder));
  const interop_status status = folder.error ? build_without_folder(job, rewriting, &folder)
                                             : build_with(job, rewriting, folder.descriptor, false);
  standard_folder_remove(&folder);
  return status;
}

/* The mends may be all that keeps a source's real error from being buried in others, so their log is the one to give.
 */
static interop_status attempt_without_mends(struct job *job) {
  struct failure *mended = failure_from_last_error();
  interop_status status = attempt(job, &(struct rewriting){0});
  if (status == INTEROP_ERROR_BUILD) status = failure_raise(mended);
  failure_release(mended);
  return status;
}

/* The rewriting doesn't preprocess, so macros can mislead it. Then the build fails, and is made again with less of it.
 * That also keeps the guarded forms out of the log of a source with a real error. */
static interop_status build_as_far_as_possible(struct job *job) {
  struct rewriting rewriting = {.mends = true, .outline = job->copies.is_ambiguous ? NULL : job->outline};
  interop_status status = attempt(job, &rewriting);
  job->has_failed = status != INTEROP_OK;
  if (status == INTEROP_ERROR_BUILD && rewriting.has_guarded) {
    rewriting = (struct rewriting){.mends = true};
    status = attempt(job, &rewriting);
  }
  return status == INTEROP_ERROR_BUILD && rewriting.has_mended ? attempt_without_mends(job) : status;
}

interop_status portable_build(const struct source *plain, const struct headers *headers, source_builder *build,
                              void *data) {
  struct job job = {
      .assembly = {.plain = plain, .build = build, .data = data}, .code = plain->code, .headers = headers};
  struct failure *earlier = failure_from_last_error();
  interop_status status = study(&job);
  if (status == INTEROP_OK) status = build_as_far_as_possible(&job);
  /* A call that succeeds leaves the thread's last error as it was. */
  if (status == INTEROP_OK && job.has_failed) (void)failure_raise(earlier);
  failure_release(earlier);
  long_longs_free(&job.long_longs);
  outline_destroy(job.outline);
  option_macros_free(&job.macros);
  assembly_free(&job.assembly);
  header_copies_free(&job.copies);
  return status;
}
