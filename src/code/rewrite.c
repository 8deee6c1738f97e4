#include "code/rewrite.h"

#include "code/guarded.h"
#include "code/standard_folder.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define BODY_PREFIX "INTEROP_DETAIL_body_"
#define EXCESS "INTEROP_DETAIL_excess"

/* One that is written out as `INTEROP_KERNEL void name(parameters) {`. */
struct kernel {
  struct token name;
  struct lexer parameters;    /* just inside the parenthesis */
  const char *closing, *body; /* the other parenthesis, and the opening brace */
  const char *end;            /* the closing brace, if it gets a guarded form; else NULL */
};

struct writer {
  struct rewriting *rewriting;
  const struct header *header;
  char *to;
  size_t size;
  struct lexer lexer;
  const char *copied;               /* the text up to here has been dealt with */
  struct token before, before_code; /* the last token, and the last outside directives */
  const char *macro_body;           /* the start of the last macro's */
  size_t braces;
  bool is_in_helpers_head;
  struct kernel kernel; /* the last one met */
};

static void put_bytes(struct writer *writer, const char *bytes, size_t length) {
  if (writer->to) memcpy(writer->to + writer->size, bytes, length);
  writer->size += length;
}

static void put(struct writer *writer, const char *text) { put_bytes(writer, text, strlen(text)); }

static void put_token(struct writer *writer, struct token token) { put_bytes(writer, token.start, token.length); }

/* Keeps the spaces and comments before the token, and leaves the token itself to the caller. */
static void pass(struct writer *writer, struct token token) {
  put_bytes(writer, writer->copied, (size_t)(token.start - writer->copied));
  writer->copied = token_end(token);
}

static struct token pass_next(struct writer *writer) {
  const struct token token = token_next(&writer->lexer);
  pass(writer, token);
  return token;
}

static void note_mend(const struct writer *writer) {
  writer->rewriting->has_mended = true;
  writer->rewriting->changes++;
}

static void put_mended(struct writer *writer, struct token token) {
  struct rewriting *rewriting = writer->rewriting;
  const enum long_long_role role = long_longs_role(rewriting->long_longs, token);
  rewriting->long_long_count += role != LONG_LONG_NONE;
  if (!rewriting->mends || role == LONG_LONG_NONE) {
    put_token(writer, token);
    return;
  }
  note_mend(writer);
  if (role == LONG_LONG_SPARE) {
    put(writer, "INTEROP_DETAIL_SECOND_LONG");
    return;
  }
  if (role == LONG_LONG_CONSTANT) put(writer, "INTEROP_DETAIL_LONG_LONG(");
  put_bytes(writer, token.start, token.length - long_long_suffix(token));
  put(writer, long_longs_shorter_suffix(rewriting->long_longs, token));
  if (role == LONG_LONG_CONSTANT) put(writer, ")");
}

/* Repeats the tokens that start before `end`, on one line. */
static void put_again(struct writer *writer, struct lexer lexer, const char *end) {
  for (struct token token, before = {0}; (token = token_next(&lexer)).start < end; before = token) {
    if (before.start && token.start != token_end(before)) put(writer, " ");
    put_mended(writer, token);
  }
}

struct parameter_text {
  struct lexer start;
  struct token last;
  size_t length; /* in tokens */
};

/* Reads up to the next comma outside parentheses. A list that is empty or `void` has none. */
static bool next_parameter(struct lexer *lexer, const char *closing, struct parameter_text *parameter) {
  *parameter = (struct parameter_text){.start = *lexer};
  size_t depth = 0;
  for (struct token token; lexer->at <= closing && (token = token_next(lexer)).start != closing;) {
    if (depth == 0 && token_is(token, ",")) return true;
    depth += token_is(token, "(");
    depth -= token_is(token, ")");
    parameter->last = token;
    parameter->length++;
  }
  return parameter->length > 1 || (parameter->length == 1 && !token_is(parameter->last, "void"));
}

#define FOR_EACH_PARAMETER(parameter, kernel)                                                                          \
  struct parameter_text parameter;                                                                                     \
  for (struct lexer rest = (kernel)->parameters; next_parameter(&rest, (kernel)->closing, &(parameter));)

static bool has_parameters(const struct kernel *kernel) {
  FOR_EACH_PARAMETER(parameter, kernel) return true;
  return false;
}

/* `lexer` is just after INTEROP_KERNEL. */
static bool read_kernel(struct lexer lexer, struct kernel *kernel) {
  if (!token_is(token_next(&lexer), "void")) return false;
  const struct token name = token_next(&lexer);
  if (name.kind != TOKEN_WORD || !token_is(token_next(&lexer), "(")) return false;
  const struct lexer parameters = lexer;
  struct token token;
  for (size_t depth = 1; depth > 0; depth -= token_is(token, ")")) {
    token = token_next(&lexer);
    if (token.kind == TOKEN_END || token.kind == TOKEN_DIRECTIVE || token.kind == TOKEN_QUOTED ||
        token_is(token, "INTEROP_KERNEL"))
      return false;
    depth += token_is(token, "(");
  }
  const struct token brace = token_next(&lexer);
  if (token_is(brace, "{")) *kernel = (struct kernel){name, parameters, token.start, brace.start, NULL};
  return token_is(brace, "{");
}

/* The two forms follow the body and repeat its parameters, so a macro must mean the same there. NULL if it might not.
 */
static const char *find_end_of_body(const struct kernel *kernel) {
  struct lexer lexer = {.at = kernel->body + 1, .is_in_line = true};
  size_t depth = 1;
  for (struct token token; (token = token_next(&lexer)).kind != TOKEN_END;) {
    if (token.kind == TOKEN_DIRECTIVE && token_is(token_next(&lexer), "undef")) return NULL;
    if (lexer.is_in_directive) continue;
    depth += token_is(token, "{");
    if (token_is(token, "}") && --depth == 0) return token.start;
  }
  return NULL;
}

static bool can_guard(const struct writer *writer) {
  const struct outline *outline = writer->rewriting->outline;
  const struct token before = writer->before_code;
  /* Anything in front, such as an attribute, belongs to the kernel and not to its body. */
  if (writer->braces > 0 || (before.start && !strchr(";{}", *before.start))) return false;
  if (!outline_is_blind_to_group(outline, writer->kernel.name)) return false;
  size_t count = 0;
  FOR_EACH_PARAMETER(parameter, &writer->kernel) {
    if (parameter.length < 2 || parameter.last.kind != TOKEN_WORD || outline_is_replaced(outline, parameter.last))
      return false;
    count++;
  }
  return count < INTEROP_MAX_ARGS;
}

/* After the parenthesis of a function's declaration or call, whose list may be empty or `void`. */
static void put_first_parameter(struct writer *writer, bool declares) {
  writer->rewriting->changes++;
  put(writer, declares ? "(unsigned " EXCESS : "(" EXCESS);
  struct lexer ahead = writer->lexer;
  const struct token first = token_next(&ahead);
  if (token_is(first, "void") && token_is(token_next(&ahead), ")"))
    pass_next(writer);
  else if (!token_is(first, ")"))
    put(writer, ", ");
}

static void put_head_of_body(struct writer *writer) {
  writer->rewriting->has_guarded = true;
  put(writer, "INTEROP_DETAIL_BODY");
  pass_next(writer);
  const struct token name = pass_next(writer);
  put(writer, BODY_PREFIX);
  put_token(writer, name);
  pass_next(writer);
  put_first_parameter(writer, true);
}

static void put_form(struct writer *writer, bool is_guarded) {
  const struct kernel *kernel = &writer->kernel;
  put(writer, is_guarded ? " INTEROP_KERNEL void " GUARDED_PREFIX : " INTEROP_KERNEL void ");
  put_token(writer, kernel->name);
  put(writer, "(");
  if (!is_guarded || has_parameters(kernel)) put_again(writer, kernel->parameters, kernel->closing);
  if (is_guarded) put(writer, has_parameters(kernel) ? ", unsigned " EXCESS : "unsigned " EXCESS);
  put(writer, is_guarded ? ") { INTEROP_DETAIL_AWAIT INTEROP_DETAIL_GUARD " : ") { INTEROP_DETAIL_AWAIT ");
  put(writer, BODY_PREFIX);
  put_token(writer, kernel->name);
  put(writer, "(" EXCESS);
  FOR_EACH_PARAMETER(parameter, kernel) {
    put(writer, ", ");
    put_token(writer, parameter.last);
  }
  put(writer, "); }");
}

/* For `INTEROP_LOCAL_ARG(type) qualifiers name`, gives the parenthesis after the type; else NULL. */
static const char *find_end_of_local_type(const struct parameter_text *parameter) {
  struct lexer lexer = parameter->start;
  const char *closing = NULL;
  if (parameter->length < 5 || parameter->last.kind != TOKEN_WORD || !token_is(token_next(&lexer), "INTEROP_LOCAL_ARG"))
    return NULL;
  for (struct token token; (token = token_next(&lexer)).start < parameter->last.start;)
    closing = token_is(token, ")") ? token.start : token.kind == TOKEN_WORD ? closing : NULL;
  return closing;
}

/* On CUDA such a parameter is an offset. It gets another name, and the body starts with a pointer that has the old. */
static void put_head_with_pointers(struct writer *writer) {
  const struct kernel *kernel = &writer->kernel;
  FOR_EACH_PARAMETER(parameter, kernel) {
    const char *closing = writer->rewriting->mends ? find_end_of_local_type(&parameter) : NULL;
    while (closing && writer->lexer.at <= parameter.last.start) {
      const struct token token = pass_next(writer);
      if (token.start == parameter.last.start) put(writer, ", ");
      if (token_is(token, "INTEROP_LOCAL_ARG"))
        put(writer, "INTEROP_DETAIL_OFFSET_TYPE");
      else
        put_mended(writer, token);
      put(writer, token.start == closing ? " INTEROP_DETAIL_OFFSET(" : token.start == parameter.last.start ? ")" : "");
      writer->before = token;
    }
  }
}

static void put_pointers(struct writer *writer) {
  FOR_EACH_PARAMETER(parameter, &writer->kernel) {
    const char *closing = writer->rewriting->mends ? find_end_of_local_type(&parameter) : NULL;
    if (!closing) continue;
    note_mend(writer);
    put(writer, " INTEROP_DETAIL_POINTER");
    token_next(&parameter.start);
    put_again(writer, parameter.start, closing);
    put(writer, ", ");
    put_again(writer, (struct lexer){.at = closing + 1, .is_in_line = true}, parameter.last.start);
    put(writer, ", ");
    put_token(writer, parameter.last);
    put(writer, ")");
  }
}

static void put_kernel(struct writer *writer, struct token keyword) {
  if (can_guard(writer) && (writer->kernel.end = find_end_of_body(&writer->kernel))) {
    put_head_of_body(writer);
  } else {
    put_token(writer, keyword);
    put_head_with_pointers(writer);
  }
}

/* The name after #include with its quotes or brackets, or an empty token. */
static struct token read_header_name(struct lexer lexer) {
  struct token name = token_next(&lexer);
  if (*name.start != '<' && *name.start != '"') return (struct token){0};
  const char *end = name.start + 1 + strcspn(name.start + 1, *name.start == '<' ? ">\\\n" : "\"\\\n");
  name.length = *end == '>' || *end == '"' ? (uint32_t)(end + 1 - name.start) : 0;
  return name;
}

/* `lexer` is just after #define. */
static const char *find_macro_body(struct lexer lexer) {
  token_next(&lexer);
  if (*lexer.at == '(')
    while (lexer.is_in_directive && !token_is(token_next(&lexer), ")")) continue;
  return token_peek(lexer).start;
}

static void put_directive(struct writer *writer, struct token sign) {
  struct rewriting *rewriting = writer->rewriting;
  struct lexer ahead = writer->lexer;
  const struct token kind = token_next(&ahead);
  if (token_is(kind, "define")) writer->macro_body = find_macro_body(ahead);
  const bool is_include = token_is(kind, "include");
  const struct token name = is_include ? read_header_name(ahead) : (struct token){0};
  /* The dialect is there already, and without other includes the build needs no folder of headers. */
  const bool is_dialect = rewriting->is_portable &&
                          (token_is(name, "<interop/dialect.h>") || token_is(name, "\"interop/dialect.h\"")) &&
                          !memchr(sign.start, '\n', (size_t)(name.start - sign.start));
  if (is_dialect) writer->copied = writer->lexer.at = token_end(name);
  if (is_dialect) return;
  put_token(writer, sign);
  if (!is_include) return;
  rewriting->has_includes = true;
  if (!rewriting->copies) return;
  rewriting->copies->is_ambiguous |= name.length == 0;
  const size_t index = name.length > 0 ? header_copies_resolve(rewriting->copies, writer->header, name) : SIZE_MAX;
  if (index == SIZE_MAX) return;
  char copy[sizeof COPY_NAME + 24];
  (void)snprintf(copy, sizeof copy, "<" COPY_NAME ">", index);
  pass(writer, name);
  put(writer, copy);
  writer->lexer.at = token_end(name);
}

static bool names_a_file(struct token word) {
  return token_is(word, "include_next") || token_is(word, "import") || token_starts_with(word, "__has_include");
}

static void put_word(struct writer *writer, struct token word) {
  struct rewriting *rewriting = writer->rewriting;
  const bool is_code = !writer->lexer.is_in_directive;
  if (is_code && token_is(word, "INTEROP_KERNEL") && read_kernel(writer->lexer, &writer->kernel)) {
    put_kernel(writer, word);
    return;
  }
  writer->is_in_helpers_head |= is_code && token_starts_with(word, "INTEROP_FN_");
  /* A kernel that has a real pointer passes that on. */
  if (is_code && writer->is_in_helpers_head && rewriting->mends && token_is(word, "INTEROP_LOCAL_ARG")) {
    note_mend(writer);
    put(writer, "INTEROP_DETAIL_POINTER_TO");
    return;
  }
  /* C++ has no `int x[static 2]`, which is only a promise. */
  if (rewriting->mends && token_is(word, "static") && token_is(writer->before, "[")) {
    note_mend(writer);
    return;
  }
  put_mended(writer, word);
  if (outline_needs_size(rewriting->outline, word) && token_is(token_peek(writer->lexer), "(")) {
    pass_next(writer);
    put_first_parameter(writer, is_code && writer->braces == 0);
  }
}

/* As in `(struct point){1, 2}`, but not `if (done) {` or a function's head. */
static bool starts_literal(const struct writer *writer, struct token sign) {
  const struct token before = writer->before;
  if (!token_is(sign, "(") ||
      !(sign.start == writer->macro_body || token_is(before, "return") || token_is(before, "sizeof") ||
        (before.kind == TOKEN_SIGN && !strchr(")]>#", *before.start))))
    return false;
  struct lexer ahead = writer->lexer;
  struct token type = token_next(&ahead);
  if (token_is(type, "const")) type = token_next(&ahead);
  if (token_is(type, "struct") || token_is(type, "union")) type = token_next(&ahead);
  return type.kind == TOKEN_WORD && token_is(token_next(&ahead), ")") && token_is(token_next(&ahead), "{");
}

static bool starts_designator(const struct writer *writer, struct token sign) {
  return token_is(sign, ".") && (token_is(writer->before, "{") || token_is(writer->before, ",")) &&
         token_peek(writer->lexer).kind == TOKEN_WORD;
}

static void mend_initializer(struct writer *writer, struct token sign) {
  if (starts_literal(writer, sign)) {
    note_mend(writer);
    put(writer, " INTEROP_DETAIL_LITERAL");
  } else if (starts_designator(writer, sign)) {
    note_mend(writer);
    writer->rewriting->has_designators = true;
  }
}

static void put_sign(struct writer *writer, struct token sign) {
  if (writer->rewriting->mends) mend_initializer(writer, sign);
  put_token(writer, sign);
  if (writer->lexer.is_in_directive) return;
  if (token_is(sign, "{") || token_is(sign, ";")) writer->is_in_helpers_head = false;
  if (token_is(sign, "{") && (writer->braces > 0 || !token_opens_linkage(sign, writer->before_code))) writer->braces++;
  if (token_is(sign, "}") && writer->braces > 0) writer->braces--;
  if (sign.start == writer->kernel.end) {
    put_form(writer, false);
    put_form(writer, true);
  } else if (sign.start == writer->kernel.body && !writer->kernel.end) {
    put(writer, "INTEROP_DETAIL_AWAIT ");
    put_pointers(writer);
  }
}

size_t rewrite(struct rewriting *rewriting, const struct header *header, const char *text, char *to) {
  struct writer writer = {.rewriting = rewriting, .header = header, .lexer = {.at = text}, .copied = text};
  writer.to = to;
  for (struct token token; (token = pass_next(&writer)).kind != TOKEN_END; writer.before = token) {
    if (writer.lexer.is_in_directive && names_a_file(token)) {
      rewriting->has_includes = true;
      if (rewriting->copies) rewriting->copies->is_ambiguous = true;
    }
    if (token.kind == TOKEN_DIRECTIVE)
      put_directive(&writer, token);
    else if (!rewriting->is_portable)
      put_token(&writer, token);
    else if (token.kind == TOKEN_WORD)
      put_word(&writer, token);
    else if (token.kind == TOKEN_SIGN)
      put_sign(&writer, token);
    else
      put_mended(&writer, token);
    if (!writer.lexer.is_in_directive && token.kind != TOKEN_DIRECTIVE_END) writer.before_code = token;
  }
  return writer.size;
}

char *rewrite_to_string(struct rewriting *rewriting, const struct header *header, const char *text) {
  char *string = calloc(rewrite(rewriting, header, text, NULL) + 1, 1);
  if (string) rewrite(rewriting, header, text, string);
  return string;
}
