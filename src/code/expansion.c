#include "code/expansion.h"

#include "code/definitions.h"

#include <stdlib.h>

enum { MOST_ROUNDS = 8, MOST_NESTED = 64, MOST_PIECES = 1 << 17, MOST_WORK = 1 << 24 };

struct pieces {
  struct piece *items;
  size_t count, capacity;
};

struct pasted {
  struct pasted *next;
  char text[];
};

struct expander {
  expansion_visitor *visit;
  void *data;
  struct definitions definitions;
  struct pasted *pasted;
  size_t round, nesting, work;
  bool is_complete, lacks_memory;
};

/* A macro's use. */
struct call {
  struct piece name;
  struct lexer parameters; /* just inside the parenthesis; `at` is NULL if there is none */
  struct pieces arguments; /* with their commas */
  struct piece *stand_in;  /* if set, it is every argument */
};

static struct definition *find_macro(const struct expander *expander, struct token name) {
  struct definition *found = definitions_find(&expander->definitions, name);
  return found && found->macro_count > 0 ? found : NULL;
}

/* Moves from a macro's name to its body. */
static struct lexer pass_parameters(struct lexer *lexer) {
  if (*lexer->at != '(') return (struct lexer){0};
  token_next(lexer);
  const struct lexer parameters = *lexer;
  while (token_peek(*lexer).kind != TOKEN_DIRECTIVE_END && !token_is(token_next(lexer), ")")) continue;
  return parameters;
}

static struct piece piece_of(struct token token, unsigned depth) {
  return (struct piece){.token = token, .first = token, .last = token, .origin = token.start, .depth = depth};
}

static void push(struct expander *expander, struct pieces *pieces, struct piece piece) {
  if (pieces->count == pieces->capacity) {
    const size_t capacity = 2 * pieces->capacity + 16;
    struct piece *larger = expander->lacks_memory ? NULL : realloc(pieces->items, capacity * sizeof *larger);
    expander->lacks_memory = !larger;
    if (!larger) return;
    pieces->items = larger;
    pieces->capacity = capacity;
  }
  pieces->items[pieces->count++] = piece;
}

static void push_reversed(struct expander *expander, struct pieces *to, struct pieces from) {
  while (from.count > 0) push(expander, to, from.items[--from.count]);
}

static int nesting_change(struct token token) { return token_is(token, "(") - token_is(token, ")"); }

/* `pending` is a stack, with the next piece on top. Gives that piece without taking it, or NULL. */
static struct piece *peek(struct pieces *pending) {
  for (; pending->count > 0; pending->count--) {
    struct piece *top = &pending->items[pending->count - 1];
    if (!top->ended) return top;
    top->ended->is_active = false;
  }
  return NULL;
}

/* False if no parenthesis follows. */
static bool take_arguments(struct expander *expander, struct pieces *pending, struct pieces *arguments) {
  const struct piece *next = peek(pending);
  if (!next || !token_is(next->token, "(")) return false;
  pending->count--;
  for (int depth = 1; (next = peek(pending));) {
    pending->count--;
    if ((depth += nesting_change(next->token)) == 0) break;
    push(expander, arguments, *next);
  }
  return true;
}

/* Lends the argument that a token of the body stands for. False if it isn't a parameter. */
static bool find_argument(const struct call *call, struct token word, struct pieces *argument) {
  if (!call->parameters.at || word.kind != TOKEN_WORD) return false;
  struct lexer lexer = call->parameters;
  size_t index = 0;
  for (struct token token; (token = token_next(&lexer)), token_compare(&token, &word) != 0;) {
    if (token_is(token, ".") && token_is(word, "__VA_ARGS__")) break;
    if (token.kind == TOKEN_DIRECTIVE_END || token_is(token, ")")) return false;
    index += token_is(token, ",");
  }
  const bool takes_rest = token_is(token_next(&lexer), ".");
  *argument = (struct pieces){call->stand_in, call->stand_in != NULL, 0};
  int depth = 0;
  for (size_t i = 0, commas = 0; i < call->arguments.count; i++) {
    struct piece *piece = &call->arguments.items[i];
    depth += nesting_change(piece->token);
    if (depth == 0 && token_is(piece->token, ",") && !(takes_rest && commas == index))
      commas++;
    else if (commas == index && argument->count++ == 0)
      argument->items = piece;
  }
  return true;
}

static void paste(struct expander *expander, struct piece *left, struct piece right) {
  const size_t length = (size_t)left->token.length + right.token.length;
  struct pasted *pasted = malloc(sizeof *pasted + length);
  expander->lacks_memory |= !pasted;
  if (!pasted) return;
  expander->work += length;
  memcpy(mempcpy(pasted->text, left->token.start, left->token.length), right.token.start, right.token.length);
  pasted->next = expander->pasted;
  expander->pasted = pasted;
  left->token = token_between(left->token.kind, pasted->text, pasted->text + length);
  left->last = right.last;
  left->is_final = false;
}

static void expand(struct expander *expander, struct pieces input, struct pieces *output);

static void substitute(struct expander *expander, const struct call *call, /* NOLINT(misc-no-recursion): MOST_NESTED */
                       struct lexer body, struct pieces *output) {
  size_t start = 0; /* of the operands that ## has joined so far */
  for (struct token token, before = {0}; (token = token_next(&body)).kind != TOKEN_DIRECTIVE_END; before = token) {
    expander->is_complete &= output->count <= MOST_PIECES;
    if (token_is(token, "##") || output->count > MOST_PIECES) continue;
    struct piece own = piece_of(token, call->name.depth + 1);
    struct pieces operand = {&own, 1, 0};
    const bool is_joined = token_is(before, "##");
    if (!is_joined) start = output->count;
    const bool is_argument = !token_is(before, "#") && find_argument(call, token, &operand);
    expander->work += 1 + call->arguments.count;
    if (is_argument && !is_joined && !token_is(token_peek(body), "##")) {
      expand(expander, operand, output);
      continue;
    }
    for (size_t i = 0; i < operand.count; i++)
      if (i == 0 && output->count > start && !token_is(output->items[output->count - 1].token, ","))
        paste(expander, &output->items[output->count - 1], operand.items[0]);
      else
        push(expander, output, operand.items[i]);
  }
}

/* Puts what the macro stands for on top of `pending`. False if it lacks its arguments, and so stands for itself. */
static bool replace(struct expander *expander, struct definition *macro, /* NOLINT(misc-no-recursion): MOST_NESTED */
                    struct piece name, struct pieces *pending) {
  struct lexer body = macro->macros[expander->round % macro->macro_count];
  struct call call = {.name = name, .parameters = pass_parameters(&body)};
  if (call.parameters.at && !take_arguments(expander, pending, &call.arguments)) return false;
  struct pieces result = {0};
  substitute(expander, &call, body, &result);
  if (result.count == 1 && !call.parameters.at && macro->macro_count == 1 && name.token.start == name.first.start) {
    result.items->origin = name.origin;
    result.items->depth = name.depth;
  }
  push(expander, pending, (struct piece){.ended = macro});
  macro->is_active = true;
  push_reversed(expander, pending, result);
  free(result.items);
  free(call.arguments.items);
  return true;
}

static void expand(struct expander *expander, struct pieces input, /* NOLINT(misc-no-recursion): MOST_NESTED */
                   struct pieces *output) {
  struct pieces pending = {0};
  push_reversed(expander, &pending, input);
  expander->nesting++;
  while (peek(&pending)) {
    struct piece piece = pending.items[--pending.count];
    struct definition *macro = piece.is_final ? NULL : find_macro(expander, piece.token);
    const bool is_too_much =
        expander->nesting > MOST_NESTED || expander->work > MOST_WORK || pending.count + output->count > MOST_PIECES;
    expander->is_complete &= !(macro && is_too_much);
    piece.is_final |= macro && (macro->is_active || is_too_much);
    if (!macro || piece.is_final || !replace(expander, macro, piece, &pending)) push(expander, output, piece);
  }
  expander->nesting--;
  free(pending.items);
}

/* Expands the stretch, shows it to the visitor and empties it. */
static interop_status flush(struct expander *expander, struct pieces *stretch, bool is_body) {
  struct pieces output = {0};
  expand(expander, *stretch, &output);
  stretch->count = 0;
  const interop_status status =
      expander->lacks_memory ? FAIL_NO_MEMORY() : expander->visit(output.items, output.count, is_body, expander->data);
  free(output.items);
  for (struct pasted *pasted; !is_body && (pasted = expander->pasted); free(pasted)) expander->pasted = pasted->next;
  return status;
}

/* `lexer` is just after #define. */
static interop_status visit_body(struct expander *expander, struct lexer lexer) {
  struct definition *macro = find_macro(expander, token_next(&lexer));
  if (!macro) return INTEROP_OK;
  struct piece unknown = piece_of((struct token){"?", 1, TOKEN_WORD}, 0);
  const struct call call = {.parameters = pass_parameters(&lexer), .stand_in = &unknown};
  struct pieces body = {0};
  substitute(expander, &call, lexer, &body);
  macro->is_active = true;
  const interop_status status = flush(expander, &body, true);
  macro->is_active = false;
  free(body.items);
  return status;
}

static interop_status visit_text(struct expander *expander, const char *text, struct pieces *stretch) {
  struct lexer lexer = {.at = text};
  int depth = 0;
  for (struct token token; (token = token_next(&lexer)).kind != TOKEN_END;) {
    if (token.kind == TOKEN_DIRECTIVE) {
      const struct token kind = token_next(&lexer);
      if (token_is(kind, "define")) TRY(visit_body(expander, lexer));
      /* Code in a branch always comes with that before the #if, but not with that after the branch. */
      if (token_starts_with(kind, "el") || token_is(kind, "endif")) push(expander, stretch, piece_of(token, 0));
      while (lexer.is_in_directive) token_next(&lexer);
      continue;
    }
    push(expander, stretch, piece_of(token, 0));
    if ((depth += nesting_change(token)) < 0) depth = 0;
    if (depth == 0 && (token_is(token, ";") || token_is(token, ","))) TRY(flush(expander, stretch, false));
  }
  return flush(expander, stretch, false);
}

static interop_status visit_all(struct expander *expander, const char *const *texts, size_t count,
                                struct pieces *stretch) {
  for (size_t i = 0; i < count; i++) TRY(definitions_add(&expander->definitions, texts[i]));
  do {
    for (size_t i = 0; i < count; i++) TRY(visit_text(expander, texts[i], stretch));
  } while (++expander->round < expander->definitions.most_macros && expander->round < MOST_ROUNDS);
  return INTEROP_OK;
}

interop_status expansion_visit(const char *const *texts, size_t count, expansion_visitor *visit, void *data,
                               bool *is_complete) {
  struct expander expander = {.visit = visit, .data = data, .is_complete = true};
  struct pieces stretch = {0};
  const interop_status status = visit_all(&expander, texts, count, &stretch);
  free(stretch.items);
  for (struct pasted *pasted; (pasted = expander.pasted); free(pasted)) expander.pasted = pasted->next;
  definitions_free(&expander.definitions);
  *is_complete = expander.is_complete;
  return status;
}
