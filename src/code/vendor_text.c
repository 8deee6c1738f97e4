#include "code/vendor_text.h"

#include "code/assembly.h"
#include "code/option_macros.h"

static bool has_byte_order_mark(const struct headers *headers) {
  for (const struct header *header = headers->first; header; header = header->next)
    if (header->has_byte_order_mark) return true;
  return false;
}

static interop_status build_with_copies(struct assembly *assembly, const struct headers *headers) {
  struct header_copies copies;
  TRY(header_copies_list(headers, assembly->options, &copies));
  struct rewriting rewriting = {.copies = &copies};
  struct standard_folder folder;
  standard_folder_create(&folder, false);
  rewrite(&rewriting, NULL, assembly->plain->code, NULL);
  interop_status status = assembly_add_copies(assembly, &rewriting, &folder);
  /* The header with the mark may be one that an #if leaves out. */
  if (status == INTEROP_OK)
    status = folder.error || copies.is_ambiguous ? assembly->build(assembly->plain, assembly->data)
                                                 : assembly_build(assembly, &rewriting, folder.descriptor);
  if (folder.error) status = assembly_blame_folder(status, &folder);
  standard_folder_remove(&folder);
  header_copies_free(&copies);
  return status;
}

interop_status vendor_text_build_cuda(const struct source *plain, const struct headers *headers, source_builder *build,
                                      void *data) {
  if (!has_byte_order_mark(headers)) return build(plain, data);
  struct assembly assembly = {.plain = plain, .build = build, .data = data, .options = plain->options};
  const interop_status status = build_with_copies(&assembly, headers);
  assembly_free(&assembly);
  return status;
}

interop_status vendor_text_build_opencl(const struct source *plain, source_builder *build, void *data) {
  struct option_macros macros;
  TRY_ELSE(option_macros_split(plain->options, false, &macros), option_macros_free(&macros));
  struct assembly assembly = {.plain = plain, .build = build, .data = data, .options = macros.options};
  assembly_add_to_front(&assembly, macros.early);
  assembly_add_to_front(&assembly, "#line 1\n");
  const interop_status status =
      macros.undefines ? assembly_build(&assembly, &(struct rewriting){0}, -1) : build(plain, data);
  assembly_free(&assembly);
  option_macros_free(&macros);
  return status;
}
