// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tracevet/codes.h>
#include <tracevet/record.h>

#include "lib/base/record.h"
#include "lib/counters/snapshot.h"

const char *tv_snapshot_name(enum tv_view file)
{
	return file == TV_FILE_SOURCES ? "sources" : tv_view_file(file);
}

static int optional_string(const struct tv_record *rec, const char *key, char *buf, size_t size,
			   struct tv_error *err)
{
	return tv_record_get(rec, key) ? tv_record_string(rec, key, buf, size, err) : 0;
}

static int optional_u64(const struct tv_record *rec, const char *key, u64 *value,
			struct tv_error *err)
{
	return tv_record_get(rec, key) ? tv_record_u64(rec, key, value, err) : 0;
}

static int parse_header(struct tv_counters *set, const struct tv_record *rec, bool first,
			struct tv_error *err)
{
	char epoch[sizeof(set->epoch)];

	if (tv_record_string(rec, "epoch", epoch, sizeof(epoch), err))
		return -1;
	if (!first && strcasecmp(epoch, set->epoch) != 0)
		return tv_text_fail(
			rec->text, err,
			"epoch %s is not the counters' %s: the files are from different loads",
			epoch, set->epoch);
	if (!first)
		return 0;
	memcpy(set->epoch, epoch, strlen(epoch) + 1);
	if (optional_string(rec, "producer", set->producer, sizeof(set->producer), err) ||
	    optional_u64(rec, "start", &set->start, err) ||
	    optional_u64(rec, "time", &set->time, err) ||
	    optional_u64(rec, "perf_counters", &set->nr_perf_counters, err))
		return -1;
	return optional_u64(rec, "max_age", &set->max_age, err);
}

/* A newer producer knows more domains and names than we do, and its rows are kept as they are. */
static struct tv_counter *add_row(struct tv_counters *set, const char *domain_name,
				  const char *name, u64 number)
{
	const enum tv_domain domain = tv_domain_by_name(domain_name);
	const struct tv_code *code = tv_code_by_name(domain, name);
	struct tv_counter *row = tv_counters_add(set, domain, code ? code->number : number);

	if (!row)
		return NULL;
	if (row->code == TV_CODE_OTHER && strcasecmp(name, TV_OTHER) != 0)
		memcpy(row->name, name, strlen(name) + 1);
	if (domain == TV_NR_DOMAINS) {
		row->domain = TV_DOMAIN_FOREIGN;
		row->code = MIN(number, TV_CODE_OTHER);
		memcpy(row->foreign_domain, domain_name, strlen(domain_name) + 1);
	}
	return row;
}

static int parse_row(struct tv_counters *set, const struct tv_record *rec, struct tv_error *err)
{
	struct tv_counter *row;
	char domain[sizeof(row->foreign_domain)], name[sizeof(row->name)];
	u64 number = TV_CODE_OTHER, live = 0;

	if (tv_record_string(rec, "domain", domain, sizeof(domain), err) ||
	    tv_record_string(rec, "name", name, sizeof(name), err) ||
	    optional_u64(rec, "code", &number, err))
		return -1;
	row = add_row(set, domain, name, number);
	if (!row)
		return tv_text_fail(rec->text, err, "%m");
	tv_for_each_label(label) {
		if (optional_string(rec, label->name, (char *)row + label->offset, label->size,
				    err))
			return -1;
	}
	if (tv_record_u64(rec, "count", &row->count, err) ||
	    optional_u64(rec, "ring", &row->ring, err) || optional_u64(rec, "aux", &row->aux, err))
		return -1;
	if (optional_u64(rec, "live", &live, err) || optional_u64(rec, "first", &row->first, err))
		return -1;
	row->is_live = live;
	return optional_u64(rec, "last", &row->last, err);
}

static int parse_source(struct tv_counters *set, const struct tv_record *rec, struct tv_error *err)
{
	struct tv_source *source;
	char state[32];

	if (tv_record_string(rec, "state", state, sizeof(state), err))
		return -1;
	if (strcasecmp(state, "active") != 0 && strcasecmp(state, "unavailable") != 0)
		return tv_text_fail(rec->text, err, "state '%s' is neither active nor unavailable",
				    state);
	source = tv_counters_add_source(set, tv_record_get(rec, "source"),
					tv_record_get(rec, "method"), tv_record_get(rec, "reason"));
	if (!source)
		return tv_text_fail(rec->text, err, "more than %d sources", TV_MAX_SOURCES);
	source->active = !strcasecmp(state, "active");
	source->is_aside = tv_record_get(rec, "aside");
	return tv_record_u64(rec, "missed", &source->missed, err) ?:
		       optional_u64(rec, "unfollowed", &source->unfollowed, err);
}

int tv_snapshot_parse(struct tv_counters *set, struct tv_text *text, enum tv_view file,
		      struct tv_error *err)
{
	const bool sources = file == TV_FILE_SOURCES;
	struct tv_record rec;
	int ret;

	if (tv_record_begin(&rec, text, tv_snapshot_name(file), sources ? "source" : "domain",
			    err) ||
	    parse_header(set, &rec, !sources, err))
		return -1;
	while ((ret = tv_record_next(&rec, err)) > 0) {
		if (sources ? parse_source(set, &rec, err) : parse_row(set, &rec, err))
			return -1;
	}
	tv_counters_merge(set);
	return ret;
}

static int read_sources(struct tv_counters *set, struct tv_text *text, struct tv_error *err)
{
	if (!tv_record_has_header(text, tv_snapshot_name(TV_FILE_SOURCES)))
		return 0;
	return tv_snapshot_parse(set, text, TV_FILE_SOURCES, err);
}

static int lacks(const char *path, enum tv_view file, struct tv_error *err)
{
	return tv_fail(err, "%s has programs but no %s: is it from an older tracevet?", path,
		       tv_snapshot_name(file));
}

int tv_snapshot_read(struct tv_counters *set, struct tv_text *text, enum tv_view file,
		     struct tv_error *err)
{
	const bool substitute = !tv_record_has_header(text, tv_snapshot_name(file)) &&
				tv_record_has_header(text, tv_snapshot_name(TV_VIEW_PROGRAM));
	struct tv_text copy;
	int ret;

	if (!strncmp(text->next, "{\"epoch\"", 8))
		return tv_fail(
			err,
			"%s:1: this is --json output; make a snapshot with 'tracevet errors --save'",
			text->name);
	if (substitute && file != TV_VIEW_TOTALS)
		return lacks(text->name, file, err);
	/* Parsing uses a text up, and the parts may come in any order. */
	if (tv_text_copy(&copy, text->next, strlen(text->next), text->name, err))
		return -1;
	ret = tv_snapshot_parse(set, text, substitute ? TV_VIEW_PROGRAM : file, err);
	if (!ret)
		ret = read_sources(set, &copy, err);
	tv_text_free(&copy);
	if (ret || !substitute)
		return ret;
	tv_counters_disown(set, TV_VIEW_TOTALS);
	return tv_counters_fill_zeros(set, err);
}

int tv_snapshot_read_job(struct tv_counters *set, int fd, const char *name, struct tv_error *err)
{
	struct tv_text text;
	bool by_program;
	int ret;

	if (lseek(fd, 0, SEEK_SET))
		return tv_fail(err, "%s: %m", name);
	if (tv_text_read(&text, fd, name, TV_SNAPSHOT_LIMIT, err))
		return -1;
	by_program = tv_record_has_header(&text, tv_snapshot_name(TV_VIEW_PROGRAM));
	ret = tv_snapshot_read(set, &text, by_program ? TV_VIEW_PROGRAM : TV_VIEW_TOTALS, err);
	tv_text_free(&text);
	return ret;
}

static bool is_from_before(const char *dir, enum tv_view file)
{
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "%s/%s", dir, tv_snapshot_name(file));
	if (!eaccess(path, F_OK) || errno != ENOENT)
		return false;
	snprintf(path, sizeof(path), "%s/%s", dir, tv_snapshot_name(TV_VIEW_PROGRAM));
	return !eaccess(path, F_OK);
}

static int load_from_dir(struct tv_counters *set, const char *dir, enum tv_view file,
			 struct tv_error *err)
{
	const bool has_owners = file != TV_VIEW_TOTALS && file != TV_FILE_SOURCES;
	char path[PATH_MAX + 32];
	struct tv_text text;
	int ret;

	if (has_owners && file != TV_VIEW_PROGRAM && is_from_before(dir, file))
		return lacks(dir, file, err);
	snprintf(path, sizeof(path), "%s/" TV_PRIVATE_FMT, dir, tv_snapshot_name(file));
	if (!has_owners || eaccess(path, R_OK))
		snprintf(path, sizeof(path), "%s/%s", dir, tv_snapshot_name(file));
	if (tv_text_load(&text, path, TV_SNAPSHOT_LIMIT, err))
		return -1;
	ret = tv_snapshot_parse(set, &text, file, err);
	tv_text_free(&text);
	return ret;
}

int tv_snapshot_load(struct tv_counters *set, const char *path, enum tv_view file,
		     struct tv_error *err)
{
	struct tv_text text;
	struct stat st;
	int ret;

	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		return load_from_dir(set, path, file, err) ?:
			       load_from_dir(set, path, TV_FILE_SOURCES, err);
	if (tv_text_load(&text, path, TV_SNAPSHOT_LIMIT, err))
		return -1;
	ret = tv_snapshot_read(set, &text, file, err);
	tv_text_free(&text);
	return ret;
}

void tv_snapshot_save(FILE *out, const struct tv_counters *set, enum tv_view file)
{
	tv_snapshot_write(out, set, file, 0);
	tv_snapshot_write(out, set, TV_FILE_SOURCES, 0);
}

static void write_value(FILE *out, const char *key, const char *text)
{
	char quoted[TV_QUOTED_SIZE(TV_CGROUP_SIZE)];

	static_assert(sizeof(((struct tv_source *)NULL)->reason) <= TV_CGROUP_SIZE,
		      "it is the longest");
	fprintf(out, " %s=%s", key, tv_quote(quoted, text));
}

static void write_label(FILE *out, const char *key, const char *text)
{
	if (*text)
		write_value(out, key, text);
}

static void write_number(FILE *out, const char *key, u64 number)
{
	if (number)
		fprintf(out, " %s=%llu", key, number);
}

static void write_row(FILE *out, const struct tv_counter *row)
{
	char quoted[TV_QUOTED_SIZE(sizeof(row->foreign_domain))];

	fprintf(out, "domain=%s", tv_quote(quoted, tv_row_domain(row)));
	write_value(out, "name", row->name);
	if (tv_code_is_public(row->domain, row->code))
		fprintf(out, " code=%u", row->code);
	tv_for_each_label(label)
		write_label(out, label->name, tv_row_label(row, label));
	write_number(out, "live", row->is_live);
	fprintf(out, " count=%llu", row->count);
	write_number(out, "last", row->last);
	write_number(out, "first", row->first);
	write_number(out, "ring", row->ring);
	write_number(out, "aux", row->aux);
	putc('\n', out);
}

static void write_source(FILE *out, const struct tv_source *source)
{
	char quoted[TV_QUOTED_SIZE(sizeof(source->name))];

	fprintf(out, "source=%s state=%s", tv_quote(quoted, source->name),
		source->active ? "active" : "unavailable");
	write_label(out, "method", source->method);
	fprintf(out, " missed=%llu", source->missed);
	write_number(out, "unfollowed", source->unfollowed);
	write_number(out, "aside", source->is_aside);
	write_label(out, "reason", source->reason);
	putc('\n', out);
}

void tv_snapshot_write(FILE *out, const struct tv_counters *set, enum tv_view file,
		       unsigned int max_age)
{
	const size_t nr_records = file == TV_FILE_SOURCES ? set->nr_sources : set->nr_rows;

	fprintf(out, TV_HEADER_FMT, tv_snapshot_name(file), TV_FORMAT_VERSION);
	write_value(out, "epoch", set->epoch);
	write_value(out, "producer", set->producer);
	fprintf(out, " start=%llu time=%llu", set->start, set->time);
	write_number(out, "perf_counters", set->nr_perf_counters);
	write_number(out, "max_age", max_age);
	putc('\n', out);
	for (size_t i = 0; i < nr_records; i++) {
		if (file == TV_FILE_SOURCES)
			write_source(out, &set->sources[i]);
		else
			write_row(out, &set->rows[i]);
	}
	fprintf(out, TV_TRAILER_FMT, tv_snapshot_name(file), (unsigned int)nr_records);
}
