// Inputs that arrive by detours. The comments are as in streams.c.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*Setter)(int *);
struct pair { long low, high; };

int size;
static int seen;

static void set_one(int *target) { *target = 1; }
static void set_two(int *target) { *target = 2; }
static const Setter setters[] = {set_one, set_two};

static FILE *open_data(void) { return fopen("data", "r"); }
static struct pair pair_of(long low, long high) { return (struct pair) {low, high}; }

static void remember(int value)
{
    if (seen) puts("seen"); // branch: second
    seen = value;
}

static void descend(int depth, int *out, int value)
{
    if (depth > 0) descend(depth - 1, out, value); // branch: first
    if (*out) puts("set"); // branch: first second
    *out = value;
}

static int stars(int count)
{
    for (int i = 0; i < count; i++) putchar('*'); // loop: third
    return count + 1;
}

static int thrice(int value) { return 3 * value; }

int main(int argc, char **argv)
{
    int first, second, third, out = 0, grid[4] = {0}, total = 0, item;
    char word[16], copy[16], *text = NULL, *end;
    size_t room = 0;
    scanf("%d %d %d %d %15s", &first, &second, &third, &size, word);
    for (int i = 0; i < size; i++) puts("global"); // loop: size

    int *either = third > 0 ? &first : &second; // branch: third
    if (*either) puts("either"); // branch: first second third
    grid[first] = 1;
    if (grid[2]) puts("hit"); // branch: first
    remember(second);
    remember(0);
    descend(first, &out, second);
    setters[third](&out); // call: third
    if (out == 1) puts("one"); // branch: first second third
    switch (third) { // branch: third
    case 1: total = 4; break;
    case 5: total = 9; break;
    }
    while (total-- > 0) puts("total"); // loop: third

    if (third == 2) { // branch: third
        stars(3);
        if (thrice(first) > 9) puts("large"); // branch: first
    } else {
        stars(5);
        printf("%d", thrice(second));
    }

    strcpy(copy, word);
    strtol(copy, &end, 10);
    if (*end) puts("rest"); // branch: word
    if (pair_of(first, 0).low) puts("low"); // branch: first
    while (getline(&text, &room, stdin) > 0) // loop: text
        if (text[0] == '#') puts("comment"); // branch: text
    while (scanf("%d", &item) == 1) puts("item"); // loop: item

    FILE *data = open_data();
    fseek(data, second, SEEK_SET);
    while (!feof(data)) fgetc(data); // loop: data second
    FILE *named = fopen(argv[1], "r");
    while (fgetc(named) != EOF) puts("named"); // loop: argv named
    exit(argc);
}
