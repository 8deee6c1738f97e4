#include "code/portable.h"

#include "code/cache_bytes.h"
#include "code/definitions.h"
#include "code/guarded.h"
#include "code/rewrite.h"
#include "code/standard_folder.h"

#include <stdio.h>
#include <stdlib.h>

static const unsigned char prelude[] = {
#include "prelude.inc"
};

/* So that the compiler's messages count the user's lines, and tell them from the dialect's. */
static const char restart_lines[] = "\n#line 1 \"source\"\n";

struct job {
  const struct source *plain;
  source_builder *build;
  void *data;
  struct headers headers;
  struct header_copies copies;
  char *definitions; /* the -D options, as directives */
  struct outline *outline;
  struct bytes note; /* see note_copy */
  bool has_failed;   /* in some attempt */
};

static interop_status make_outline(struct job *job) {
  TRY(definitions_from_options(job->plain->options, &job->definitions));
  const size_t count = job->copies.count;
  const char **texts = calloc(count + 2, sizeof *texts);
  if (!texts) return FAIL_NO_MEMORY();
  for (size_t i = 0; i < count; i++) texts[i] = job->copies.items[i].original->text;
  texts[count] = job->plain->code;
  texts[count + 1] = job->definitions;
  const interop_status status = outline_create(texts, count + 2, &job->outline);
  free((void *)texts);
  return status;
}

/* Tries the rewriting out on every file, and keeps of it what is needed and can be had. */
static void settle(struct job *job, struct rewriting *rewriting) {
  struct rewriting trial = *rewriting;
  trial.copies = &job->copies;
  for (size_t i = 0; i < job->copies.count; i++)
    rewrite(&trial, job->copies.items[i].original, job->copies.items[i].original->text, NULL);
  const bool changes_headers = trial.changes > 0;
  rewrite(&trial, NULL, job->plain->code, NULL);
  if (rewriting->outline && (!trial.has_guarded || (changes_headers && job->copies.is_ambiguous))) {
    rewriting->outline = NULL;
    settle(job, rewriting);
  } else if (changes_headers && !job->copies.is_ambiguous) {
    rewriting->copies = &job->copies;
  }
}

static void add_to_note(struct bytes *note, const char *before, const char *text, const char *after) {
  bytes_add(note, before, strlen(before));
  bytes_add(note, text, strlen(text));
  bytes_add(note, after, strlen(after));
}

/* A source that includes copies ends in a note, which the compiler skips. It names their originals, for the cache of
 * builds to watch, and their guarded forms, for guarded_list_kernels to find. */
static interop_status note_copy(struct bytes *note, const char *original_path, const char *text) {
  char *kernels;
  TRY(guarded_list_kernels(&(struct source){.code = text, .size = strlen(text)}, &kernels));
  add_to_note(note, "\n\n#if 0\n#include \"", original_path, "\"\n");
  for (const char *name = kernels; name && *name; name += strlen(name) + 1)
    add_to_note(note, GUARDED_PREFIX, name, " ");
  add_to_note(note, "\n", "#endif", "\n");
  free(kernels);
  return note->is_spoiled ? FAIL_NO_MEMORY() : INTEROP_OK;
}

static interop_status write_copy(struct job *job, struct rewriting *rewriting, struct standard_folder *folder,
                                 size_t index) {
  const struct header *original = job->copies.items[index].original;
  char *text = calloc(rewrite(rewriting, original, original->text, NULL) + 1, 1);
  if (!text) return FAIL_NO_MEMORY();
  rewrite(rewriting, original, original->text, text);
  standard_folder_add_copy(folder, original->path, text);
  const interop_status status = note_copy(&job->note, original->path, text);
  free(text);
  return status;
}

static interop_status build_with(const struct job *job, struct rewriting *rewriting, int folder) {
  static const char fuses[] = " -DINTEROP_DETAIL_FUSES";
  /* A descriptor needs no quotes, and is the same from run to run, so drivers' own caches still work. */
  char folder_option[sizeof " -I/proc/self/fd/2147483647"] = "";
  if (folder >= 0) (void)snprintf(folder_option, sizeof folder_option, " -I/proc/self/fd/%d", folder);
  const size_t note_size = rewriting->copies ? job->note.size : 0;
  struct source source = *job->plain;
  source.added_bytes = sizeof prelude + strlen(restart_lines);
  source.size = source.added_bytes + rewrite(rewriting, NULL, job->plain->code, NULL) + note_size;
  char *code = malloc(source.size + 1 + strlen(source.options) + sizeof fuses + sizeof folder_option);
  if (!code) return FAIL_NO_MEMORY();
  char *end = stpcpy(mempcpy(code, prelude, sizeof prelude), restart_lines);
  for (const char *at = code; at < end; at++) source.added_lines += *at == '\n';
  end += rewrite(rewriting, NULL, job->plain->code, end);
  if (note_size > 0) end = mempcpy(end, job->note.data, note_size);
  *end++ = '\0';
  (void)sprintf(end, "%s%s%s", source.options, source.precision == PRECISION_USUAL ? "" : fuses, folder_option);
  source.code = code;
  source.has_designators = rewriting->has_designators;
  source.options = end;
  const interop_status status = job->build(&source, job->data);
  free(code);
  return status;
}

/* A source may well build without the folder, so the lack of it is an error only if the build fails. */
static interop_status build_without_folder(struct job *job, struct rewriting *rewriting,
                                           const struct standard_folder *folder) {
  job->copies.is_ambiguous = true;
  rewriting->copies = NULL;
  settle(job, rewriting);
  const interop_status status = build_with(job, rewriting, -1);
  const interop_error *error = interop_last_error();
  if (status != INTEROP_ERROR_BUILD) return status;
  return FAIL_NATIVE(status, error->backend, error->native_code,
                     "%s\nThe standard headers were missing, as they can't be written to %s (%s); set TMPDIR",
                     error->message, folder->parent, strerror(folder->error));
}

static interop_status attempt(struct job *job, struct rewriting *rewriting) {
  settle(job, rewriting);
  rewrite(rewriting, NULL, job->plain->code, NULL);
  if (!rewriting->has_includes && job->headers.is_complete) return build_with(job, rewriting, -1);
  struct standard_folder folder;
  standard_folder_create(&folder);
  job->note.size = 0;
  for (size_t i = 0; rewriting->copies && i < rewriting->copies->count; i++)
    TRY_ELSE(write_copy(job, rewriting, &folder, i), standard_folder_remove(&folder));
  const interop_status status =
      folder.error ? build_without_folder(job, rewriting, &folder) : build_with(job, rewriting, folder.descriptor);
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
  struct rewriting rewriting = {.mends = true, .outline = job->outline};
  interop_status status = attempt(job, &rewriting);
  job->has_failed = status != INTEROP_OK;
  if (status == INTEROP_ERROR_BUILD && rewriting.has_guarded) {
    rewriting = (struct rewriting){.mends = true};
    status = attempt(job, &rewriting);
  }
  return status == INTEROP_ERROR_BUILD && rewriting.has_mended ? attempt_without_mends(job) : status;
}

static interop_status study_and_build(struct job *job) {
  TRY(headers_find(job->plain->code, job->plain->options, &job->headers));
  TRY(header_copies_list(&job->headers, job->plain->options, &job->copies));
  if (!job->copies.is_ambiguous) TRY(make_outline(job));
  return build_as_far_as_possible(job);
}

interop_status portable_build(const struct source *plain, source_builder *build, void *data) {
  struct job job = {.plain = plain, .build = build, .data = data};
  struct failure *earlier = failure_from_last_error();
  const interop_status status = study_and_build(&job);
  /* A call that succeeds leaves the thread's last error as it was. */
  if (status == INTEROP_OK && job.has_failed) (void)failure_raise(earlier);
  failure_release(earlier);
  outline_destroy(job.outline);
  free(job.definitions);
  bytes_free(&job.note);
  header_copies_free(&job.copies);
  headers_free(&job.headers);
  return status;
}
