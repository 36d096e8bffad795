// x86's intrinsics. gcc takes longer to read all of them than to compile most kernel files, so where the
// build finds that it works, it gets only those that are used.
#pragma once

#ifndef FEW_INTRINSICS
#include <immintrin.h>
#else
#define _IMMINTRIN_H_INCLUDED
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <f16cintrin.h>
#ifdef __AVX512F__
#define _X86GPRINTRIN_H_INCLUDED
#include <bmi2intrin.h>
#include <avx512fintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vbmiintrin.h>
#include <avx512vnniintrin.h>
#endif
// clang-format on
#endif
