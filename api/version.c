#include <quarkline/quarkline.h>

const char *ql_version(void)
{
    return QL_VERSION;
}
