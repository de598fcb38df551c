// A comment such as `loop: a b` lists all the inputs of the decision on its line; `?f` is an unknown one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct settings { int rows; int columns; double weights[4]; };
struct node { int value; struct node *next; };

static int limit;
int elsewhere(int);
void fill(int *);

static int twice(int x) { return 2 * x; }
static int negated(int x) { return -x; }
static void ask(int *answer) { scanf("%d", answer); }
static int depth(int n) { return n <= 0 ? 0 : 1 + depth(n - 1); } // branch: b

static void repeat(int times)
{
    for (int i = 0; i < times; i++) puts("again"); // loop: a
}

static void stop_at_end(FILE *from)
{
    if (getc(from) == EOF) exit(0); // branch: last
}

static int by_size(const void *left, const void *right)
{
    if (*(const int *) left < *(const int *) right) return puts("less"); // branch: sorted
    return 0;
}

static void copies(void)
{
    int a;
    int b;
    if (scanf("%d", &a) != 1) return; // branch: a
    ask(&b);
    int copy = a;
    for (int i = 0; i < copy; i++) // loop: a
        for (int j = 0; j < b; j++) // loop: b
            puts("cell");
    for (int i = 0; i < 3; i++) puts("fixed"); // loop:
    if (twice(a) > 4) puts("a"); // branch: a
    if (twice(b) > 4) puts("b"); // branch: b
    if (depth(b) > 2) puts("deep"); // branch: b
    if (sin(a) > pow(0.5, b)) puts("high"); // branch: a b
    repeat(copy);
    int chosen = 3;
    if (b > 0) { puts("more"); chosen = 7; } // branch: b
    while (chosen-- > 0) puts("chosen"); // loop: b
    a = 5;
    puts("reset");
    for (int i = 0; i < a; i++) puts("five"); // loop:
}

static void memory(void)
{
    int rows, columns, late = 2;
    for (int i = 0; i < late; i++) puts("early"); // loop:
    scanf("%d %d %d", &rows, &columns, &late);
    struct settings first = {rows, columns, {0}}, second;
    for (int i = 0; i < 4; i++) first.weights[i] = late; // loop:
    second = first;
    struct settings *held = malloc(sizeof *held);
    *held = second;
    for (int i = 0; i < held->rows; i++) puts("row"); // loop: rows
    for (int i = 0; i < held->columns; i++) puts("column"); // loop: columns
    if (rows > 3) { puts("many"); limit = 9; } // branch: rows
    for (int i = 0; i < limit; i++) puts("limit"); // loop: rows
    struct node *list = NULL;
    for (int i = 0; i < columns; i++) { // loop: columns
        struct node *cell = malloc(sizeof *cell);
        cell->value = late;
        cell->next = list;
        list = cell;
    }
    for (; list; list = list->next) puts("cell"); // loop: columns
    int carried[2] = {0, 0};
    for (int i = 0; i < 5; i++) { // loop:
        if (carried[i % 2]) puts("carried"); // branch: late
        carried[i % 2] = late;
    }
    int sorted[3];
    fread(sorted, sizeof(int), 3, stdin);
    qsort(sorted, 3, sizeof(int), by_size);
}

static void files(void)
{
    FILE *text = fopen("text", "r");
    FILE *table = fopen("table", "r");
    int c, count = 0, size, key;
    char line[80];
    while ((c = getc(text)) != EOF) count++; // loop: text
    for (int i = 0; i < count; i++) puts("character"); // loop: text
    while (fgets(line, sizeof line, table)) { // loop: table
        sscanf(line, "%d", &size);
        for (int i = 0; i < size; i++) puts("item"); // loop: line table
    }
    while ((key = getchar()) != 'q') puts("key"); // loop: key
}

static void unseen(void)
{
    int filled = 0;
    fill(&filled);
    if (filled) puts("filled"); // branch: ?fill()
    if (elsewhere(1)) puts("elsewhere"); // branch: ?elsewhere()
    if (rand() % 2) puts("heads"); // branch: ?rand()
}

int main(int argc, char **argv)
{
    if (argc < 2) return 1; // branch: argc
    for (int i = atoi(argv[1]); i > 0; i--) puts("argument"); // loop: argv
    for (size_t i = 0; i < strlen(argv[1]); i++) puts("letter"); // loop: argv
    copies();
    memory();
    files();
    int which;
    scanf("%d", &which);
    int (*operations[])(int) = {twice, negated};
    operations[which](argc); // call: which
    unseen();
    FILE *last = fopen("last", "r");
    for (;;) stop_at_end(last); // loop: last
}
