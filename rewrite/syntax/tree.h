/* Python's syntax as a compact tree. Parentheses and comments are not nodes, but their places are
 * kept, so that edits can leave them where they were. */
#ifndef NUMLIFT_SYNTAX_TREE_H
#define NUMLIFT_SYNTAX_TREE_H

#include "base/error.h"

/* Each kind is followed by its children. One marked ? may be NULL. */
typedef enum {
    N_MODULE,     /* block */
    N_BLOCK,      /* statements */
    N_EXPRESSION, /* value */
    N_ASSIGN,     /* value, targets */
    N_UPDATE,     /* value, target: `target op= value` */
    N_DECLARE,    /* target: an annotation with no value */
    N_RETURN,     /* value? */
    N_RAISE,      /* operands */
    N_ASSERT,     /* operands */
    N_DELETE,     /* targets */
    N_PASS,
    N_BREAK,
    N_CONTINUE,
    N_GLOBAL,   /* names */
    N_NONLOCAL, /* names */
    N_IMPORT,   /* N_IMPORTED */
    N_IF,       /* test, body, else? */
    N_WHILE,    /* test, body, else? */
    N_FOR,      /* iterable, body, else?, target */
    N_TRY,      /* finally?, body, else?, handlers */
    N_WITH,     /* items, body */
    N_MATCH,    /* subject, cases */
    N_FUNCTION, /* parameters, body, decorators?, name */
    N_CLASS,    /* bases?, body, decorators?, name */

    N_IMPORTED,  /* the name that it binds, none for `*`; `name` is the dotted source */
    N_HANDLER,   /* types?, body, NULL, target? */
    N_ITEM,      /* manager, target? */
    N_CASE,      /* guard?, body, NULL, the names in the pattern */
    N_PARAMETER, /* name, default?, annotation? */
    N_KEYWORD,   /* value; `name` is the keyword, NULL for `**` */
    N_CLAUSE,    /* iterable, target: the `for` of a comprehension */
    N_GROUP,     /* a plain list of nodes */

    N_NAME,
    N_INT,
    N_FLOAT,
    N_IMAGINARY,
    N_STRING, /* interpolated expressions */
    N_TRUE,
    N_FALSE,
    N_NONE,
    N_ELLIPSIS,
    N_ATTRIBUTE,     /* object; `name` is the attribute */
    N_SUBSCRIPT,     /* base, indices */
    N_SLICE,         /* start?, stop?, step? */
    N_CALL,          /* function, arguments */
    N_STARRED,       /* value */
    N_BINARY,        /* left, right */
    N_UNARY,         /* operand */
    N_NOT,           /* operand */
    N_LOGICAL,       /* left, right */
    N_COMPARE,       /* operands; `op` is the first operator */
    N_CHOICE,        /* value, test, alternative */
    N_LAMBDA,        /* parameters, body */
    N_TUPLE,         /* items */
    N_LIST,          /* items */
    N_MAPPING,       /* the parts of a dict or set */
    N_COMPREHENSION, /* element, then clauses and tests */
    N_WALRUS,        /* value, name */
    N_YIELD,         /* value?; also `await` */
    N_OPAQUE,        /* operands of something that the analysis must assume the worst of */
} NodeKind;

/* Children that compound statements have in the same place. */
enum { HEAD, BODY, ELSE, TARGET };
enum { DECORATORS = ELSE };

typedef enum {
    OP_NONE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_MATMUL,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LEFT_SHIFT,
    OP_RIGHT_SHIFT,
    OP_INVERT,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_IN,
    OP_NOT_IN,
    OP_IS,
    OP_IS_NOT,
    OP_AND,
    OP_OR,
    OP_COUNT,
} Operator;

enum {
    IS_STORE = 1 << 0,       /* bound, stored to or deleted */
    IS_ELIF = 1 << 1,        /* an `if` that is spelled `elif` */
    IS_ANNOTATED = 1 << 2,   /* an assignment with an annotation */
    IS_TUPLE_INDEX = 1 << 3, /* a subscript with a comma */
    IS_LAZY = 1 << 4,        /* a generator expression, or anything `async` */
    IS_VARIADIC = 1 << 5,    /* a `*` or `**` parameter */
    IS_KEYWORD_ONLY = 1 << 6,
    IS_MISREAD = 1 << 7, /* a statement whose tree may differ from CPython's: never edit it */
    IS_POSITIONAL_ONLY = 1 << 8,
    IS_FROM = 1 << 9, /* an import that names what it takes from a module */
};

typedef struct {
    uint32_t start, end;
} Span;

typedef struct Node {
    NodeKind kind : 8;
    Operator op : 8;
    unsigned flags : 16;
    uint32_t count;
    uint32_t id, last_id; /* its place in a preorder walk, and that of its last descendant */
    Span span;            /* without its own parentheses */
    Span outer;           /* with them */
    struct Node *parent;
    struct Node **kids;
    const char *name;
    /* Filled in by the analysis. */
    struct Scope *scope;
    struct Symbol *symbol;
    struct Step *step;
} Node;

typedef Vec(Node *) NodeList;
typedef Vec(Span) CommentList;
typedef Vec(uint32_t) OffsetList;

typedef struct {
    Arena *arena;
    Bytes text;
    Node *root;
    NodeList nodes; /* by id */
    CommentList comments;
    OffsetList line_starts;
} Tree;

/* The error is "LINE: cause". The text is borrowed. */
Tree *tree_parse(Arena *arena, Bytes text, Error *error);

/* From 1. */
int tree_line(const Tree *self, uint32_t offset);
uint32_t tree_line_start(const Tree *self, uint32_t offset);
/* The place among the comments of the first that starts at or after the offset. */
size_t tree_comment_from(const Tree *self, uint32_t offset);
const char *tree_text(const Tree *self, Span span);

/* Every node at or below `root`, which must not be NULL, in preorder. */
#define each_node(node, tree, root)                                                                \
    for (Node **at_##node = (tree)->nodes.items + (root)->id, *(node);                             \
         at_##node <= (tree)->nodes.items + (root)->last_id && ((node) = *at_##node); at_##node++)

/* Every child that is present, from place `first` on. */
#define each_child(child, node, first)                                                             \
    for (Node **at_##child = (node)->kids + (first), *(child);                                     \
         ((child) = node_next_child((node), &at_##child)); at_##child++)

/* Inline for speed. The static analyser would take their tests for NULL as signs that any child may
 * be missing. node_contains accepts NULL. */
#ifdef __clang_analyzer__
Node *node_next_child(const Node *self, Node ***cursor);
bool node_contains(const Node *self, const Node *inner);
#else
static inline Node *node_next_child(const Node *self, Node ***cursor)
{
    while (*cursor < self->kids + self->count && !**cursor)
        ++*cursor;
    return *cursor < self->kids + self->count ? **cursor : NULL;
}

static inline bool node_contains(const Node *self, const Node *inner)
{
    return self && inner && self->id <= inner->id && inner->id <= self->last_id;
}
#endif

/* These accept NULL. */
static inline bool node_is(const Node *self, NodeKind kind)
{
    return self && self->kind == kind;
}

/* The parent, but within `a + b * c + ...` all of that at once, since sums get thousands deep. For
 * walks to the root that have no interest in arithmetic. An N_BINARY keeps that link after its
 * children. */
static inline Node *node_above(const Node *self)
{
    return node_is(self->parent, N_BINARY) ? self->parent->kids[self->parent->count] : self->parent;
}

bool node_is_loop(const Node *self);

bool node_is_statement(const Node *self);
/* The statement that the node is or belongs to. */
Node *node_statement(Node *self);
uint32_t node_index(const Node *self);
/* The statement `offset` places after this one in its block, or NULL. */
Node *node_sibling(const Node *self, int offset);
/* The innermost loop of the same function that repeats the node, or NULL. */
Node *node_loop(const Node *self);
/* These two search a list that is in preorder. `root` may be NULL. */
size_t nodes_before(NodeList nodes, uint32_t id);
NodeList nodes_within(NodeList nodes, const Node *root);
/* The same expression, whatever its spacing and parentheses. */
bool node_equal(const Tree *tree, const Node *a, const Node *b);
/* An integer literal, with or without a sign. */
bool node_integer(const Tree *tree, const Node *self, int64_t *out);

/* The target of `target = value`, when the statement has exactly that form; else NULL. */
Node *assignment_target(const Node *statement);
/* An argument by place (-1 for none) or else by keyword (NULL for none); NULL when absent. */
Node *call_argument(const Node *call, int place, const char *keyword);
int call_positional_count(const Node *call);
bool call_has_splat(const Node *call);
/* Whether each keyword of the call is among the space-separated `allowed`, with no splat. */
bool call_keywords_among(const Node *call, const char *allowed);

const char *operator_text(Operator op);
/* Whether it may be part of a name, keyword or number. */
static inline bool is_word_byte(char byte)
{
    extern const bool WORD_BYTES[256];

    return WORD_BYTES[(unsigned char)byte];
}

#endif
