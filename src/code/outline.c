#include "code/outline.h"

#include <search.h>
#include <stdlib.h>

enum { SEES_GROUP = 1, NEEDS_SIZE = 2 };

/* A name, or one definition at file scope. It passes its traits on to its users. */
struct node {
  struct token name;
  unsigned traits;
  bool is_macro, is_replaced, is_helper, is_other_function, is_waiting;
  struct use *users;
  struct node *next, *next_waiting;
};

struct use {
  struct node *user;
  struct use *next;
};

struct outline {
  void *names;            /* a tree for tsearch */
  struct node *nodes;     /* all of them */
  struct node everything; /* uses each definition whose name isn't plain to see */
  bool lacks_memory;
};

static bool starts_with_any(struct token token, const char *starts) {
  for (size_t length; (length = strcspn(starts, " ")) > 0; starts += length + (starts[length] != '\0'))
    if (token.length >= length && memcmp(token.start, starts, length) == 0) return true;
  return false;
}

/* Portable source may use CUDA's and OpenCL's own names under an #if. Most of CUDA's start with two underscores. */
static unsigned traits_of_built_in(struct token name) {
  static const char group_starts[] =
      "interop_local_id interop_group_ interop_barrier interop_subgroup_ INTEROP_LOCAL INTEROP_DETAIL_ __ "
      "threadIdx blockIdx blockDim gridDim cooperative_groups get_global_size get_global_linear_id get_local_ "
      "get_group_id get_num_groups get_num_sub_groups get_enqueued_ get_sub_group_ get_max_sub_group_ work_group_ "
      "sub_group_ intel_sub_group_ async_work_group_ reqd_work_group_size intel_reqd_sub_group_size";
  static const char harmless_starts[] =
      "__attribute__ __restrict __global __constant __private __device__ __host__ __forceinline__ __inline __typeof "
      "__FILE__ __LINE__ __builtin_expect __builtin_assume __ldg __fma __fdiv __float __int __uint __expf __logf "
      "__powf "
      "__sinf __cosf __sincosf __popc __clz __mul __umul";
  if (token_is(name, "interop_global_size")) return NEEDS_SIZE;
  const bool sees_group = token_is(name, "asm") || token_is(name, "barrier") || token_is(name, "local") ||
                          (starts_with_any(name, group_starts) && !starts_with_any(name, harmless_starts));
  return sees_group ? SEES_GROUP : 0;
}

static struct node *find(const struct outline *outline, struct token name) {
  struct node *const *found = outline ? tfind(&name, &outline->names, token_compare) : NULL;
  return found ? *found : NULL;
}

/* Without memory these two give a stand-in, so that only outline_create has to check. */
static struct node *add_node(struct outline *outline) {
  struct node *node = calloc(1, sizeof *node);
  outline->lacks_memory |= !node;
  if (!node) return &outline->everything;
  node->next = outline->nodes;
  return outline->nodes = node;
}

static struct node *node_named(struct outline *outline, struct token name) {
  struct node *node = find(outline, name);
  if (node) return node;
  node = add_node(outline);
  if (outline->lacks_memory) return node;
  node->name = name;
  node->traits = traits_of_built_in(name);
  outline->lacks_memory = !tsearch(node, &outline->names, token_compare);
  return node;
}

static void add_user(struct outline *outline, struct node *used, struct node *user) {
  if (used->users && used->users->user == user) return;
  struct use *use = malloc(sizeof *use);
  outline->lacks_memory |= !use;
  if (!use) return;
  *use = (struct use){user, used->users};
  used->users = use;
}

static void give_up(struct outline *outline) { outline->everything.traits |= SEES_GROUP; }

static int nesting_change(struct token token, char opening, char closing) {
  return token.kind == TOKEN_SIGN ? (*token.start == opening) - (*token.start == closing) : 0;
}

static void read_macro(struct outline *outline, struct lexer *lexer) {
  if (token_peek(*lexer).kind != TOKEN_WORD) return;
  struct node *macro = node_named(outline, token_next(lexer));
  macro->is_macro = true;
  macro->is_replaced |= *lexer->at != '(';
  int braces = 0, parentheses = 0;
  for (struct token token; (token = token_next(lexer)).kind != TOKEN_DIRECTIVE_END;) {
    braces += nesting_change(token, '{', '}');
    parentheses += nesting_change(token, '(', ')');
    if (braces < 0) give_up(outline);
    if (token.kind == TOKEN_WORD) add_user(outline, node_named(outline, token), macro);
    if (token_is(token, "##")) macro->traits |= SEES_GROUP; /* it can make any name */
  }
  if (braces != 0 || parentheses != 0) give_up(outline);
}

static void read_macros(struct outline *outline, const char *text) {
  struct lexer lexer = {.at = text};
  for (struct token token; (token = token_next(&lexer)).kind != TOKEN_END;)
    if (token.kind == TOKEN_DIRECTIVE && token_is(token_next(&lexer), "define")) read_macro(outline, &lexer);
}

enum { MOST_CONDITIONALS = 64 };

struct reader {
  struct outline *outline;
  struct lexer lexer;
  int braces, parentheses;
  struct node *definition; /* NULL between two */
  bool has_name, is_helper;
  size_t conditional_count;
  int braces_at_if[MOST_CONDITIONALS];
};

/* Where a branch opens more braces than it closes, nothing tells where its function ends. */
static void read_directive(struct reader *reader) {
  const struct token kind = token_next(&reader->lexer);
  const size_t count = reader->conditional_count;
  if (token_starts_with(kind, "if")) {
    if (count == MOST_CONDITIONALS)
      give_up(reader->outline);
    else
      reader->braces_at_if[reader->conditional_count++] = reader->braces;
  } else if (count > 0 && (token_starts_with(kind, "el") || token_is(kind, "endif"))) {
    if (reader->braces_at_if[count - 1] != reader->braces) give_up(reader->outline);
    reader->conditional_count -= token_is(kind, "endif");
  } else if (reader->definition && (token_starts_with(kind, "include") || token_is(kind, "import"))) {
    reader->definition->traits |= SEES_GROUP;
  }
  while (reader->lexer.is_in_directive)
    if (token_next(&reader->lexer).kind == TOKEN_OBSCURE) give_up(reader->outline);
}

static void end_definition(struct reader *reader) {
  if (reader->definition && !reader->has_name)
    add_user(reader->outline, reader->definition, &reader->outline->everything);
  reader->definition = NULL;
  reader->has_name = reader->is_helper = false;
}

static void read_word(struct reader *reader, struct token word) {
  struct outline *outline = reader->outline;
  struct node *node = node_named(outline, word);
  const bool is_in_head = reader->braces == 0 && reader->parentheses == 0;
  reader->is_helper |= is_in_head && (token_is(word, "static") || token_starts_with(word, "INTEROP_FN_"));
  if (node->is_macro && reader->braces == 0) add_user(outline, node, &outline->everything); /* it may write functions */
  if (is_in_head && token_is(token_peek(reader->lexer), "(") && !token_starts_with(word, "__")) {
    reader->has_name = true;
    node->is_helper |= reader->is_helper;
    node->is_other_function |= !reader->is_helper;
    add_user(outline, reader->definition, node->is_macro ? &outline->everything : node);
  } else {
    add_user(outline, node, reader->definition);
  }
}

static void read_code(struct reader *reader, struct token token, struct token before) {
  if (reader->braces == 0 && token_opens_linkage(token, before)) {
    end_definition(reader);
    return;
  }
  if (!reader->definition) reader->definition = add_node(reader->outline);
  if (token.kind == TOKEN_WORD) read_word(reader, token);
  if (token.kind == TOKEN_OBSCURE) give_up(reader->outline);
  /* As in `int (name)(void)`, or C++'s operators. */
  if (token_is(token, "(") && reader->braces == 0 && reader->parentheses == 0 && before.kind != TOKEN_WORD)
    add_user(reader->outline, reader->definition, &reader->outline->everything);
  if (reader->braces > 0 || !token_is(token, "}")) reader->braces += nesting_change(token, '{', '}');
  if (reader->braces == 0) reader->parentheses += nesting_change(token, '(', ')');
  if (reader->braces > 0 || !(token_is(token, ";") || token_is(token, "}"))) return;
  if (reader->parentheses != 0) give_up(reader->outline);
  end_definition(reader);
}

static void read_definitions(struct outline *outline, const char *text) {
  struct reader reader = {.outline = outline, .lexer = {.at = text}};
  for (struct token token, before = {0}; (token = token_next(&reader.lexer)).kind != TOKEN_END;) {
    if (token.kind == TOKEN_DIRECTIVE) {
      read_directive(&reader);
    } else {
      read_code(&reader, token, before);
      before = token;
    }
  }
  if (reader.braces != 0) give_up(outline);
  end_definition(&reader);
}

/* What a node gives its users. Only a helper can get another parameter: any other function may be a kernel. */
static unsigned passed_on(const struct node *node) {
  return node->traits | (node->is_other_function && node->traits & NEEDS_SIZE ? SEES_GROUP : 0);
}

static void spread_traits(struct outline *outline) {
  struct node *waiting = outline->nodes;
  for (struct node *node = outline->nodes; node; node = node->next) {
    node->next_waiting = node->next;
    node->is_waiting = true;
  }
  for (struct node *node; (node = waiting);) {
    waiting = node->next_waiting;
    node->is_waiting = false;
    for (const struct use *use = node->users; use; use = use->next) {
      struct node *user = use->user;
      if (!(passed_on(node) & ~user->traits)) continue;
      user->traits |= passed_on(node);
      if (user->is_waiting) continue;
      user->is_waiting = true;
      user->next_waiting = waiting;
      waiting = user;
    }
  }
}

interop_status outline_create(const char *const *texts, size_t count, struct outline **outline) {
  struct outline *made = calloc(1, sizeof *made);
  if (!made) return FAIL_NO_MEMORY();
  for (size_t i = 0; i < count; i++) read_macros(made, texts[i]);
  for (size_t i = 0; i < count; i++) read_definitions(made, texts[i]);
  TRY_ELSE(made->lacks_memory ? FAIL_NO_MEMORY() : INTEROP_OK, outline_destroy(made));
  spread_traits(made);
  *outline = made;
  return INTEROP_OK;
}

static void free_uses(struct use *use) {
  for (struct use *next; use; use = next) {
    next = use->next;
    free(use);
  }
}

static void keep_node(void *node) { (void)node; }

void outline_destroy(struct outline *outline) {
  if (!outline) return;
  tdestroy(outline->names, keep_node);
  for (struct node *node = outline->nodes, *next; node; node = next) {
    next = node->next;
    free_uses(node->users);
    free(node);
  }
  free_uses(outline->everything.users);
  free(outline);
}

bool outline_is_blind_to_group(const struct outline *outline, struct token kernel) {
  const struct node *node = find(outline, kernel);
  return node && !node->is_macro && !(node->traits & SEES_GROUP) && !outline->everything.traits;
}

bool outline_needs_size(const struct outline *outline, struct token name) {
  const struct node *node = find(outline, name);
  return node && node->is_helper && !node->is_other_function && !node->is_macro && node->traits == NEEDS_SIZE &&
         !outline->everything.traits;
}

bool outline_is_replaced(const struct outline *outline, struct token name) {
  const struct node *node = find(outline, name);
  return node && node->is_replaced;
}

bool outline_has_name(const struct outline *outline, struct token name) { return find(outline, name) != NULL; }

bool outline_has_function(const struct outline *outline, struct token name) {
  const struct node *node = find(outline, name);
  return node && (node->is_helper || node->is_other_function);
}
