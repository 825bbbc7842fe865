// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/table.h"
#include "lib/base/escape.h"

#define CELL_SIZE 8192
#define GAP 2

static unsigned int width_of(const char *text)
{
	unsigned int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static const char *title(const struct table *table, unsigned int column)
{
	return table->headings[column] + (table->headings[column][0] == '>');
}

void table_begin(struct table *table, const char *const *headings)
{
	*table = (struct table){ .headings = headings };
	while (headings[table->nr_columns])
		table->nr_columns++;
	table->stream = open_memstream(&table->cells, &table->size);
	if (!table->stream)
		err(EXIT_CANNOT_TELL, "table");
}

void table_text(struct table *table, const char *text)
{
	unsigned int *widest = &table->widths[table->column];
	char escaped[CELL_SIZE];
	const unsigned int width = width_of(tv_escape(escaped, sizeof(escaped), text));

	if (width && !*widest)
		*widest = width_of(title(table, table->column));
	if (width > *widest)
		*widest = width;
	fwrite_unlocked(escaped, 1, strlen(escaped) + 1, table->stream);
	table->column = table->column + 1 < table->nr_columns ? table->column + 1 : 0;
}

void table_cell(struct table *table, const char *fmt, ...)
{
	char text[CELL_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	table_text(table, text);
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void print_cell(const struct table *table, FILE *out, unsigned int column, const char *text,
		       unsigned int *owed)
{
	const bool right = table->headings[column][0] == '>';
	unsigned int slack;

	if (!table->widths[column])
		return;
	slack = table->widths[column] - width_of(text);
	if (*text) {
		for (unsigned int n = *owed + (right ? slack : 0); n; n--)
			putc_unlocked(' ', out);
		fputs_unlocked(text, out);
		*owed = GAP + (right ? 0 : slack);
	} else {
		*owed += GAP + slack;
	}
}

void table_end(struct table *table, FILE *out, unsigned int indent)
{
	unsigned int owed = indent, column = 0;

	if (fclose(table->stream))
		err(EXIT_CANNOT_TELL, "table");
	if (table->size) {
		fputs(cli_colour(out, COLOUR_BOLD), out);
		for (unsigned int i = 0; i < table->nr_columns; i++)
			print_cell(table, out, i, title(table, i), &owed);
		fprintf(out, "%s\n", cli_colour(out, COLOUR_NONE));
	}
	for (size_t at = 0; at < table->size; at += strlen(table->cells + at) + 1) {
		if (!column)
			owed = indent;
		print_cell(table, out, column, table->cells + at, &owed);
		column = column + 1 < table->nr_columns ? column + 1 : 0;
		if (!column)
			putc('\n', out);
	}
	free(table->cells);
}
