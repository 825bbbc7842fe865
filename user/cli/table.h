/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Aligned columns for people. Cells are escaped as text, and a column with no cells is left out. */
#ifndef TV_CLI_TABLE_H
#define TV_CLI_TABLE_H

#include <stdio.h>

#include <tracevet/types.h>

#define TABLE_MAX_COLUMNS 24

struct table {
	const char *const *headings;
	unsigned int nr_columns, column;
	unsigned int widths[TABLE_MAX_COLUMNS];
	FILE *stream; /* gathers the cells, each ended by a NUL */
	char *cells;
	size_t size;
};

/* @headings ends with NULL. A heading that starts with '>' marks a right-aligned column. */
void table_begin(struct table *table, const char *const *headings);
/* Cells fill the rows from left to right. */
void table_text(struct table *table, const char *text);
void table_cell(struct table *table, const char *fmt, ...) __printf(2, 3);
/* Prints the table, if it has any rows, and frees it. */
void table_end(struct table *table, FILE *out, unsigned int indent);

#endif
