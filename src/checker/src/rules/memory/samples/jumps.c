static void need(int is_met) { if (!is_met) error("not met"); }
static void deeper(int n) { need(n > 0); }
static void give_up(int *work) { free(work); error("no"); }

void interrupted(int n) { int *work = malloc(n); R_CheckUserInterrupt(); free(work); } //~ warning: an interrupt
void warned(int n) { int *work = malloc(n); warning("odd"); free(work); } //~ warning: turned into an error
void evaluated(SEXP call) { FILE *out = fopen("log", "w"); if (out) { eval(call, R_GlobalEnv); fclose(out); } } //~ warning: `fclose(out);`
void in_a_helper(int n) { int *work = malloc(n); need(n > 1); free(work); } //~ note: need() may raise
void further_down(int n) { int *work = malloc(n); deeper(n); free(work); } //~ note
void ruled_out(int n) { int *work = malloc(n); need(1); free(work); }
void released_first(int n) { int *work = malloc(n); if (n > 9) { free(work); error("long"); } free(work); }
void released_by_the_helper(int n) { int *work = malloc(n); if (n > 9) give_up(work); free(work); }
void out_of_memory(int n) { int *one = malloc(n), *two = malloc(n); if (!one || !two) error("no memory"); free(one); free(two); }
void impossible(int n) { int *work = malloc(n); if (n < 0) error("internal error"); free(work); }

typedef struct { char *text; size_t room; } buffer;
static void grow(buffer *it) { it->text = realloc(it->text, it->room *= 2); }
void regrown(int n) { buffer line = { malloc(8), 8 }; grow(&line); if (n > 9) error("long"); free(line.text); } //~ warning
void uncovered(int n) { int *work = malloc(n); if (n < 0) error("negative"); free(work); } /* nocov */ //~ note
