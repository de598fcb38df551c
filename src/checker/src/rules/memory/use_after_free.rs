use crate::{Finding, Hook, Rule, Set, Subject, leaks};

pub const RULE: Rule = Rule {
    name: "use-after-free",
    set: Set::Memory,
    summary: "memory or a file that is used after it has been released",
    docs: "\
The use may be a read or a write, or a call that makes one. A block that `realloc` has moved counts as released, so a
pointer from before the call mustn't be used.

It is a warning if every way on from the first release comes to it, and otherwise a note.",
    faulty: "\
SEXP greeting(void)
{
    char *text = R_Calloc(6, char);
    strcpy(text, \"hello\");
    R_chk_free(text);
    return mkString(text); //~ warning: `text` is used after R_Free()
}",
    mended: "\
SEXP greeting(void)
{
    char *text = R_Calloc(6, char);
    strcpy(text, \"hello\");
    SEXP out = mkString(text);
    R_chk_free(text);
    return out;
}",
    tests: &["\
typedef struct node { struct node *next; int *data; } node;
static void drop(node *n) { if (n) free(n); }
static void maybe_drop(node *n, int wants) { if (wants) free(n); }
void all(node *n) { for (; n; n = n->next) free(n); } //~ warning
void all_well(node *n) { while (n) { node *next = n->next; free(n); n = next; } }
void inside_out(node *n) { drop(n); free(n->data); } //~ warning: drop()
int unsure(node *n, int wants) { maybe_drop(n, wants); return wants ? 0 : *n->data; }
int renewed(node *n) { free(n->data); n->data = calloc(1, sizeof(int)); return n->data ? *n->data : 0; }
int stale(node *n)
{
    int *first = n->data, *more = realloc(first, 800);
    if (!more) return *first;
    n->data = more;
    return *first; //~ warning: realloc()
}"],
    help: Some("release it after its last use"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    leaks::reuses(subject, false, |reuse, name| {
        format!("{name} is used after {} has released it", subject.call_at(&reuse.release))
    })
}
