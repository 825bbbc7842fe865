# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Reads pairs of a file's name and its result, and prints where they differ from $expected.

def hex: ltrimstr("0x") | explode | reduce .[] as $c (0; . * 16 + ($c | if . > 57 then . - 87 else . - 48 end));
def bare: ascii_downcase | gsub("[^a-z0-9]"; "");
def field($key): capture("\\b\($key)=(?<value>\\w+)").value | if startswith("0x") then hex else tonumber end;

# The expected names are spelt in many ways, and some add or drop a chip's market segment.
def named($row):
	(.name | bare) as $name | ($row.expected_name | bare) as $want |
	($want | contains($name)) or ($name | contains($want)) or ({
		"Cortex-A17": "Cortex-A12/A17",
		"Kryo 260 / 280 Gold": "Kryo 2xx Gold",
		"ATOM_SALTWELL_TABLET [Saltwell]": "Cloverview",
		"Core i7 (Skylake-X)": "Skylake Server",
		"Ryzen Z1 (Phoenix)": "Phoenix 2"
	}[$row.expected_name] == .name);

def identified($raw):
	if .arch == "x86" then
		[.family, .model, .stepping] == [$raw | field("family", "model", "stepping")] and
		.vendor == ($raw | split(" ")[0])
	elif .arch == "arm" then
		[.implementer, .part | hex] == [$raw | field("impl", "part")] and
		"r\(.variant)p\(.revision)" == ($raw | split(" ")[2])
	else
		(.id | hex) == ($raw | field("pvr"))
	end;

def traced($row):
	(.pt != null) == ($row.pt == "1") and
	(.pt == null or $row.leaf14_0 == "" or
	 [.pt.leaf14_0_ebx, .pt.leaf14_0_ecx | hex] == ($row.leaf14_0 | split(" ")[1:3] | map(hex)));

[inputs] as $got |
(reduce range(0; $got | length; 2) as $i ({}; .[$got[$i]] = $got[$i + 1])) as $results |
$expected | rtrimstr("\n") | split("\n") | map(split("\t")) | .[0] as $keys |
.[1:] | map([$keys, .] | transpose | map({key: .[0], value: (.[1] // "")}) | from_entries) |
map(select(.arch != "other")) | group_by(.file)[] | . as $rows | $results[.[0].file] as $result |
select(
	($result.core_types | length) != length or
	($result | has("note")) != (.[0].note | startswith("one id block")) or
	any($rows[]; . as $row | any($result.core_types[];
		.cpus == $row.cpus and .count == ($row.count | tonumber) and .arch == $row.arch and
		identified($row.raw_id) and named($row) and traced($row)) | not)) |
"\(.[0].file): \($result)"
