/* Prints a grid of a size that it reads, then counts the characters in a file. */
#include <stdio.h>

int main(void)
{
    int rows;
    int columns;
    if (scanf("%d %d", &rows, &columns) != 2)
        return 1;
    int height = rows;
    for (int i = 0; i < height; i++) {
        for (int j = 0; j < columns; j += 2)
            putchar('#');
        putchar('\n');
    }

    FILE *notes = fopen("notes.txt", "r");
    if (!notes)
        return 0;
    long size = 0;
    while (getc(notes) != EOF)
        size++;
    printf("%ld\n", size);
    return fclose(notes);
}
