#include "formats/npy.h"
#include "tests/support/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(huge_file, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* The file has 130 GB of holes. */
Test(huge_file, the_last_rank_writes_and_reads_the_last_site)
{
    const int extents[4] = {192, 192, 192, 384};
    const ql_block last = {{190, 190, 190, 382}, {2, 2, 2, 2}};
    const number *own = random_numbers(48);
    output_file out;
    size_t start = 0;
    OK(output_open(NULL, "v.npy", &out));
    OK(npy_write_header(&out, &(npy_shape){5, {384, 192, 192, 192, 3}}, &start));
    OK(output_close(&out, stored_field_write(&out, start, extents, last, 48, own)));

    number site[3];
    const int descriptor = open("v.npy", O_RDONLY);
    const off_t end = (off_t)start + 48LL * 192 * 192 * 192 * 384;
    cr_assert(lseek(descriptor, 0, SEEK_END) == end && pread(descriptor, site, 48, end - 48) == 48);
    cr_expect_eq(relative_error(3, site, own + 45), 0);
    close(descriptor);

    input_file in;
    npy_array array;
    host_block found;
    OK(input_open("v.npy", &in));
    OK(npy_open(&in, &array));
    const stored_field field = npy_field(&array, false, 0);
    OK(stored_field_read(&field, last, NULL, &found));
    cr_expect_eq(relative_error(48, found.data, own), 0);
    free(found.copy);
    input_close(&in);
}
