#include "code/assembly.h"

#include "code/guarded.h"

#include <stdio.h>
#include <stdlib.h>

void assembly_add_to_front(struct assembly *assembly, const char *text) {
  bytes_add(&assembly->front, text, strlen(text));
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

static interop_status add_copy(struct assembly *assembly, struct rewriting *rewriting, struct standard_folder *folder,
                               const struct header *original) {
  char *text = rewrite_to_string(rewriting, original, original->text);
  if (!text) return FAIL_NO_MEMORY();
  standard_folder_add_copy(folder, original->path, text);
  const interop_status status = note_copy(&assembly->note, original->path, text);
  free(text);
  return status;
}

interop_status assembly_add_copies(struct assembly *assembly, struct rewriting *rewriting,
                                   struct standard_folder *folder) {
  assembly->note.size = 0;
  for (size_t i = 0; rewriting->copies && i < rewriting->copies->count; i++)
    TRY(add_copy(assembly, rewriting, folder, rewriting->copies->items[i].original));
  return INTEROP_OK;
}

interop_status assembly_build(const struct assembly *assembly, struct rewriting *rewriting, int folder) {
  static const char fuses[] = " -DINTEROP_DETAIL_FUSES";
  /* A descriptor needs no quotes, and is the same from run to run, so drivers' own caches still work. */
  char folder_option[sizeof " -I/proc/self/fd/2147483647"] = "";
  if (folder >= 0) (void)snprintf(folder_option, sizeof folder_option, " -I/proc/self/fd/%d", folder);
  const size_t note_size = rewriting->copies ? assembly->note.size : 0;
  struct source source = *assembly->plain;
  source.added_bytes = assembly->front.size;
  source.size = source.added_bytes + rewrite(rewriting, NULL, assembly->plain->code, NULL) + note_size;
  char *code = assembly->front.is_spoiled
                   ? NULL
                   : malloc(source.size + 1 + strlen(assembly->options) + sizeof fuses + sizeof folder_option);
  if (!code) return FAIL_NO_MEMORY();
  char *end = source.added_bytes > 0 ? mempcpy(code, assembly->front.data, source.added_bytes) : code;
  for (const char *at = code; (at = memchr(at, '\n', (size_t)(end - at))); at++) source.added_lines++;
  end += rewrite(rewriting, NULL, assembly->plain->code, end);
  if (note_size > 0) end = mempcpy(end, assembly->note.data, note_size);
  *end++ = '\0';
  (void)sprintf(end, "%s%s%s", assembly->options,
                rewriting->is_portable && source.precision != PRECISION_USUAL ? fuses : "", folder_option);
  source.code = code;
  source.has_designators = rewriting->has_designators;
  source.options = end;
  const interop_status status = assembly->build(&source, assembly->data);
  free(code);
  return status;
}

void assembly_free(struct assembly *assembly) {
  bytes_free(&assembly->front);
  bytes_free(&assembly->note);
}

interop_status assembly_blame_folder(interop_status status, const struct standard_folder *folder) {
  const interop_error *error = interop_last_error();
  if (status != INTEROP_ERROR_BUILD) return status;
  return FAIL_NATIVE(status, error->backend, error->native_code,
                     "%s\nThe standard headers and the copies of yours were missing, as they can't be written to %s "
                     "(%s); set TMPDIR",
                     error->message, folder->parent, strerror(folder->error));
}
