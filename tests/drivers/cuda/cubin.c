/* The NVRTC double's cubins: an ELF header, the PTX, each kernel's attributes, its symbol, and the sections. */
#include "cubin.h"
#include "kernel_abi.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { KERNEL_LIMIT = 256, NAME_CAPACITY = 256, IS_KERNEL = 0x10 };

/* A real record goes on with the parameter's position and size. */
static void write_attributes(FILE *cubin, void *library, const char *kernel) {
  static const unsigned char parameter[16] = {4, 0x17, 12};
  char symbol[sizeof "describe_" + NAME_CAPACITY];
  (void)snprintf(symbol, sizeof symbol, "describe_%s", kernel);
  const struct kernel_description *description = dlsym(library, symbol);
  for (unsigned i = 0; i < description->parameter_count; i++) (void)fwrite(parameter, sizeof parameter, 1, cubin);
}

static size_t position(FILE *file) { return (size_t)ftell(file); }

char *cubin_make(const char *ptx, const char *library_path, int architecture, int abi, size_t *size) {
  Elf64_Shdr sections[2 + KERNEL_LIMIT + 1] = {0};
  Elf64_Sym symbols[KERNEL_LIMIT];
  Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, [EI_ABIVERSION] = abi},
      .e_type = ET_EXEC,
      .e_machine = EM_CUDA,
      .e_flags = (unsigned)architecture,
      .e_ehsize = sizeof header,
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = 2,
      .e_shstrndx = 1};
  char *bytes = NULL, kernel[NAME_CAPACITY];
  FILE *cubin = open_memstream(&bytes, size);
  void *library = dlopen(library_path, RTLD_NOW);
  if (!cubin || !library) abort();
  (void)fwrite(&header, sizeof header, 1, cubin);
  (void)fputs(ptx, cubin);
  int length;
  /* The names lie between the attributes, so their section is the whole file. */
  for (const char *names = dlsym(library, "host_kernels_names");
       header.e_shnum < 2 + KERNEL_LIMIT && sscanf(names, "%255s%n", kernel, &length) == 1; names += length) {
    Elf64_Shdr *section = &sections[header.e_shnum++];
    *section = (Elf64_Shdr){.sh_name = (unsigned)position(cubin), .sh_type = SHT_LOPROC};
    symbols[header.e_shnum - 3] = (Elf64_Sym){
        .st_name = section->sh_name + (unsigned)strlen(".nv.info."), .st_info = STT_FUNC, .st_other = IS_KERNEL};
    (void)fprintf(cubin, ".nv.info.%s%c", kernel, '\0');
    section->sh_offset = position(cubin);
    write_attributes(cubin, library, kernel);
    section->sh_size = position(cubin) - section->sh_offset;
  }
  const size_t symbols_size = (header.e_shnum - 2U) * sizeof *symbols;
  sections[header.e_shnum++] =
      (Elf64_Shdr){.sh_type = SHT_SYMTAB, .sh_offset = position(cubin), .sh_size = symbols_size, .sh_link = 1};
  (void)fwrite(symbols, 1, symbols_size, cubin);
  header.e_shoff = position(cubin);
  sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = header.e_shoff};
  (void)fwrite(sections, sizeof *sections, header.e_shnum, cubin);
  if (fclose(cubin)) abort();
  dlclose(library);
  return memcpy(bytes, &header, sizeof header);
}
