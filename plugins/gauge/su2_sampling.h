/* Drawing one SU(2) matrix for one site. */
#ifndef QL_GAUGE_SU2_SAMPLING_H
#define QL_GAUGE_SU2_SAMPLING_H

#include <Random123/philox.h>
#include <quarkline/kernel/target.h>

/* Numbers depend on the seed, site, sweep and use alone, never on who draws them. */
typedef struct {
    philox4x32_key_t key;
    philox4x32_ctr_t counter;
} random_stream;

QL_INLINE random_stream open_stream(uint64_t seed, uint64_t site, uint32_t sweep, uint32_t use)
{
    const random_stream stream = {{{(uint32_t)seed, (uint32_t)(seed >> 32)}},
                                  {{(uint32_t)site, (uint32_t)(site >> 32), sweep, use << 24}}};
    return stream;
}

/* Four numbers strictly between 0 and 1. */
QL_INLINE void draw(random_stream *stream, double u[4])
{
    const philox4x32_ctr_t bits = philox4x32_R(10, stream->counter, stream->key);
    stream->counter.v[3]++;
    QL_UNROLLED (i, 4)
        u[i] = (bits.v[i] + 0.5) * 0x1p-32;
}

/* From sqrt(1 - x^2) exp(alpha x) on [-1, 1]: by Kennedy and Pendleton's method where the peak is
 * sharp, and by Creutz's where it is not. Both accept most trials. */
QL_INLINE double draw_half_trace(random_stream *stream, double alpha)
{
    for (;;) {
        double u[4], x = 0, acceptance2 = 0;
        draw(stream, u);
        if (alpha > 2) {
            const double cosine = cos(2 * M_PI * u[2]);
            x = 1 + (log(u[0]) + cosine * cosine * log(u[1])) / alpha;
            acceptance2 = (1 + x) / 2;
        } else {
            x = alpha > 1e-100 ? 1 + log1p(u[0] * expm1(-2 * alpha)) / alpha : 1 - 2 * u[0];
            acceptance2 = 1 - x * x;
        }
        if (u[3] * u[3] <= acceptance2)
            return x;
    }
}

/* A unit quaternion with weight exp(alpha q[0]). */
QL_INLINE void draw_su2(random_stream *stream, double alpha, double q[4])
{
    double u[4];
    q[0] = draw_half_trace(stream, alpha);
    draw(stream, u);
    const double radius = sqrt(1 - q[0] * q[0]), height = 2 * u[0] - 1;
    const double ring = radius * sqrt(1 - height * height);
    q[1] = radius * height;
    q[2] = ring * cos(2 * M_PI * u[1]);
    q[3] = ring * sin(2 * M_PI * u[1]);
}

#endif
