// The header needs nothing more in C++. This checks that e(2P, Q) = e(P, 2Q).
#include <array>
#include <iostream>

#include "alt_bn128.h"

int main()
{
    std::array<alt_bn128_g1, 2> p;
    std::array<alt_bn128_g2, 2> q;

    alt_bn128_g1_generator(&p[1]);
    alt_bn128_g2_generator(&q[0]);
    alt_bn128_g1_dbl(&p[0], &p[1]);
    alt_bn128_g2_dbl(&q[1], &q[0]);
    alt_bn128_g1_neg(&p[1], &p[1]);
    if (!alt_bn128_pairing_check(p.data(), q.data(), p.size()))
        return 1;
    std::cout << "the product verifies on " << alt_bn128_backend() << '\n';
}
