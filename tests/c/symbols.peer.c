#include <stdio.h>

int replaced(void) { return 100; }
int replaced_data = 300;
int present(void) { return 400; }
int inline_only(int x) { return x + 14; }
__attribute__((common)) int merged, merged_array[1000];

void change_merged(void) { merged = 5, merged_array[3] = 6, merged_array[999] = 7; }

__attribute__((constructor(500))) static void between(void) { puts("constructor 500"); }
