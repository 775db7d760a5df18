/* Gauge files of every format, read through the command. */
#include "tests/support/gauge_files.h"

#include <ctype.h>
#include <math.h>

static const number_style plain = {64, false, 3};
static gauge_sample sample;

static void prepare(void)
{
    enter_scratch_directory();
    sample = random_gauge((box){{2, 4, 2, 6}}, 3);
}

TestSuite(reading, .init = prepare, .fini = leave_scratch_directory);

static json_t *expect_links(gauge_sample expected, file_bytes file, double tolerance)
{
    save_file("in", file);
    json_t *report = SUCCEEDS("quarkline convert in out.npy --json").json;
    const double distance = distance_from(expected, "out.npy");
    cr_expect_leq(distance, tolerance, "%s is off by %g", text_at(report, "input_format"),
                  distance);
    return report;
}

static outcome info(file_bytes file, const char *options)
{
    save_file("in", file);
    return shell("quarkline info in --json %s", options);
}

Test(reading, every_format_gives_the_links_that_were_stored)
{
    sample = random_gauge((box){{4, 6, 2, 10}}, 3);
    for (const gauge_case *c = every_gauge_file(sample); c->format; c++)
        cr_expect_str_eq(text_at(expect_links(sample, c->file, c->tolerance), "input_format"),
                         c->format);
}

Test(reading, links_may_have_two_colours)
{
    const gauge_sample two = random_gauge(sample.lattice, 2);
    const number_style whole = {64, false, 2};
    const file_bytes files[] = {hirep_file(two, 1), hirep_file(two, 2),
                                nersc_file(two, whole, "IEEE64BIG"),
                                lime_file(two, whole, true, false), fortran_npy_file(two, whole)};
    for (int i = 0; i < 5; i++)
        expect_links(two, files[i], 0);
    const json_t *report = expect_success(info(files[0], "")).json;
    cr_expect_eq(number_at(report, "colours"), 2);
    BELOW(fabs(number_at(report, "plaquette") - sample_plaquette(two)), 1e-14);
    expect_refusal(info(edited(files[2], "_2x2", ""), ""), "rebuilt for 3 colours but not 2");
}

Test(reading, changed_links_and_missing_or_extra_bytes_are_refused)
{
    const gauge_case *cases = every_gauge_file(sample);
    for (const gauge_case *c = cases; c < cases + DISTINCT_READERS; c++) {
        const file_bytes file = c->file;
        expect_refusal(info((file_bytes){file.bytes, 22}, ""), "truncated");
        expect_refusal(info((file_bytes){file.bytes, file.size - 8}, ""), "truncated");
        file_bytes longer = file;
        append_bytes(&longer, "12345678", 8);
        expect_refusal(info(longer, ""), "too long");
        if (!strcmp(c->format, "npy"))
            continue;
        const bool has_checksum =
            strcmp(c->format, "openqcd") != 0 && strcmp(c->format, "hirep") != 0;
        for (size_t i = 0; i < (has_checksum ? 1 : 8); i++)
            file.bytes[file.size / 2 + i] ^= 1;
        expect_refusal(info(file, ""), has_checksum ? "checksum" : "plaquette");
    }
}

Test(reading, milc_refuses_a_damaged_header)
{
    const file_bytes file = milc_file(sample, true, true);
    memcpy(file.bytes + 88, file.bytes + 92, 4);
    expect_refusal(info(file, ""), "list of sites");
    memset(file.bytes + 12, 0xff, 4);
    expect_refusal(info(file, ""), "extent in z is -1");
}

Test(reading, stored_means_are_verified)
{
    const file_bytes nersc = nersc_file(sample, plain, "IEEE64BIG");
    const file_bytes scidac = lime_file(sample, plain, true, true);
    const file_bytes other_plaquette = edited(nersc, "PLAQUETTE = ", "PLAQUETTE = 0.9\nX = ");
    cr_expect_str_eq(text_at(expect_success(info(scidac, "")).json, "verified"),
                     "[\"checksum\",\"plaquette\",\"link_trace\"]");
    expect_refusal(info(other_plaquette, ""), "plaquette");
    expect_refusal(shell("quarkline convert in out.npy"), "but it says 0.9");
    cr_expect_str_eq(
        text_at(expect_success(info(other_plaquette, "--ignore-plaquette")).json, "verified"),
        "[\"checksum\",\"link_trace\"]");
    expect_refusal(info(edited(nersc, "LINK_TRACE = ", "LINK_TRACE = -"), ""), "link trace");
    expect_refusal(info(edited(scidac, "1</plaq>", "2</plaq>"), ""), "plaquette");
    expect_refusal(info(edited(scidac, "1</linktr>", "2</linktr>"), ""), "link trace");
    expect_refusal(info(edited(lime_file(sample, plain, true, false), "= 0.", "= 1."), ""),
                   "plaquette");
}

Test(reading, only_a_stored_plaquette_loads_the_gauge_plugin)
{
    const file_bytes files[] = {milc_file(sample, true, false), openqcd_file(sample)};
    for (int i = 0; i < 2; i++) {
        save_file("in", files[i]);
        const outcome run =
            SUCCEEDS("quarkline solve --gauge in --action staggered --mass 1 --json");
        cr_expect_eq(strstr(text_at(run.json, "plugins"), "gauge") != NULL, i);
    }
}

static file_bytes with_header_restyled(file_bytes file, const char *line_end, const char *equals)
{
    const size_t header_bytes = strstr(file.bytes, "END_HEADER\n") + 11 - file.bytes;
    file_bytes out = {0};
    for (size_t i = 0; i < header_bytes; i++) {
        const char c[2] = {(char)(i % 2 ? tolower(file.bytes[i]) : toupper(file.bytes[i]))};
        const char *text = *c == '\n' ? line_end : *c == '=' ? equals : *c == ' ' ? "" : c;
        append_bytes(&out, text, strlen(text));
    }
    append_bytes(&out, file.bytes + header_bytes, file.size - header_bytes);
    return out;
}

Test(reading, nersc_headers_may_have_any_line_ends_spacing_and_case)
{
    const file_bytes file = nersc_file(sample, plain, "IEEE64BIG");
    const char *styles[][2] = {{"\r\n", "="}, {"\r", " = "}, {" \t\n\n  ", "\t=  "}};
    for (int i = 0; i < 3; i++)
        expect_links(sample, with_header_restyled(file, styles[i][0], styles[i][1]), 0);
    expect_links(sample, edited(file, "BEGIN_HEADER", "\xef\xbb\xbf\n BEGIN_HEADER\n# note"), 0);
}

Test(reading, nersc_names_what_is_wrong_in_a_header)
{
    const file_bytes file = nersc_file(sample, plain, "IEEE64BIG");
    const char *cases[][3] = {{"DIMENSION_3", "DIMENSION_5", "no DIMENSION_3"},
                              {"_2 = 4", "_2 = 4.5", "'4.5' as the DIMENSION_2"},
                              {"_2 = 4", "_2 = 4294967300", "a whole number"},
                              {"_2 = 4", "_2 = 2000000000", "truncated"},
                              {"_2 = 4", "_2 = 0", "extent in y is 0"},
                              {"GAUGE_3x3", "GAUGE_3x2", "DATATYPE"},
                              {"IEEE64", "IEEE16", "FLOATING_POINT"},
                              {"BIG", "LITTLE", "checksum"},
                              {"CHECKSUM = ", "CHECKSUM = g", "hexadecimal"},
                              {"PLAQUETTE = 0.", "PLAQUETTE = 0,", "as the PLAQUETTE"},
                              {"END_HEADER", "END", "no END_HEADER"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        expect_refusal(info(edited(file, cases[i][0], cases[i][1]), ""), cases[i][2]);
}

static file_bytes ildg_described_by(const char *xml)
{
    file_bytes file = {0};
    append_lime_record(&file, "ildg-format", printed("%s", xml));
    append_lime_record(&file, "ildg-binary-data", link_bytes(sample, plain));
    return file;
}

#define SHAPE "<lx>2</lx><ly>4</ly><lz>2</lz><lt>6</lt>"

Test(reading, ildg_xml_may_be_malformed_or_restyled)
{
    const char *texts[] = {
        "<?xml version=\"1.0\"?><ildgFormat a=\"open><precision>64</precision>" SHAPE
        "</ildgFormat>",
        "\xef\xbb\xbf\r\n<?xml version='1.0'?>\r\n<ILDGFORMAT>\r\n<Field> SU3Gauge </Field>\r\n"
        "<PRECISION >\r\n\t64\r\n</PRECISION>" SHAPE,
        "<i:ildgFormat><!-- <lx>8</lx> --><i:precision><![CDATA[64]]></i:precision>" SHAPE,
        "<!DOCTYPE ildgFormat><ildgFormat><by>J\xf6rg & co</by><precision>64</precision>" SHAPE};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        expect_links(sample, ildg_described_by(texts[i]), 0);
}

Test(reading, ildg_xml_expands_no_entities)
{
    write_file("bits", "64", 2);
    const char *definitions[] = {"'64'", "SYSTEM 'bits'"};
    for (int i = 0; i < 2; i++) {
        const file_bytes xml =
            printed("<!DOCTYPE f [<!ENTITY e %s>]><f>" SHAPE "<precision>&e;</precision></f>",
                    definitions[i]);
        expect_refusal(info(ildg_described_by(xml.bytes), ""), "its header has");
    }
}

Test(reading, lime_files_may_hold_other_fields)
{
    file_bytes other = {0}, file = {0};
    append_lime_record(&other, "scidac-private-record-xml",
                       printed("<r><colors>3</colors><typesize>96</typesize>"
                               "<datacount>4</datacount></r>"));
    append_lime_record(&other, "scidac-binary-data", printed("numbers"));
    append_lime_record(&other, "scidac-checksum", printed("<c><suma>1</suma><sumb>2</sumb></c>"));
    expect_refusal(info(other, ""), "no record of gauge links");
    const file_bytes parts[] = {other, lime_file(sample, plain, false, true), other};
    for (int i = 0; i < 3; i++)
        append_bytes(&file, parts[i].bytes, parts[i].size);
    expect_links(sample, file, 0);
}

Test(reading, grid_may_give_the_extents_in_a_record_of_its_own)
{
    file_bytes file = {0};
    const file_bytes rest =
        edited(lime_file(sample, plain, false, true), "private-file", "unknown-file");
    append_lime_record(
        &file, "grid-format",
        printed("<FieldMetaData><dimension> <elem>2</elem> <elem>4</elem> <elem>2</elem> "
                "<elem>6</elem> </dimension><plaquette>0</plaquette></FieldMetaData>"));
    append_bytes(&file, rest.bytes, rest.size);
    expect_links(sample, edited(file, "usqcdInfo", "otherInfo"), 0);
}

Test(reading, lime_names_what_is_wrong)
{
    const file_bytes file = lime_file(sample, plain, true, true);
    const char *cases[][3] = {{"<lt>6", "<lt>8", "header calls for"},
                              {"<lt>6</lt>", "<lu>6</lu>", "no lt"},
                              {">64<", ">16<", "32 or 64"},
                              {"su3gauge", "so3gauge", "su3gauge"},
                              {"<volfmt>0", "<volfmt>2", "one volume"},
                              {"scidac-checksum", "scidac-checksun", "is missing"},
                              {"</sumb>", "</sumb>12345678", "truncated or too long"},
                              {"</ildgFormat>", "</ildgFormat>12345678", "no LIME record starts"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        expect_refusal(info(edited(file, cases[i][0], cases[i][1]), ""), cases[i][2]);
}
