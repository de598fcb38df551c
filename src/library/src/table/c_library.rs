//! The C library.

use super::Table;
use crate::Array::Packed;
use crate::Count::{Fixed, Given};
use crate::Operation::*;
use crate::Yields::{Any, Copy, Empty, First, Nothing};
use crate::facts::{Facts, inert, plain, pure, stopping};
use crate::{Effects, Facets, Memory};
use sextant_shape::Op;

const FREED: Memory = Memory::Until("free");

pub(super) fn add(table: &mut Table) {
    memory(table);
    strings(table);
    streams(table);
    mathematics(table);

    let sort = pure(Sort).writing(&[0], Facets::CONTENTS).calling(&[3]);
    table.add("qsort qsort_r", sort.spanning(&[Given(1)], 2, &[Packed(0, Given(1), Given(2))]));
    table.add("bsearch", inert().yielding(Any).calling(&[4]));
    table.add("__errno_location", pure(ErrorNumber).with(Effects::READS_STATE));
    table.add("__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __ctype_get_mb_cur_max", pure(ConstantTable));
    table.add("setjmp _setjmp sigsetjmp __sigsetjmp", plain(SetJump, Nothing).with(Effects::READS_STATE));
    table.add("exit _exit _Exit quick_exit longjmp _longjmp siglongjmp __longjmp_chk", stopping(Quit));
    table.add("R_CheckStack2", inert().of_r().doing(CheckStack));
    table.add("abort __assert_fail __stack_chk_fail", stopping(Other));
    table.add("rand random lrand48 drand48", pure(CRandom));
    table.add("getenv", pure(GetEnvironmentVariable));
}

fn memory(table: &mut Table) {
    let block = |is_zeroed| plain(Allocate { is_zeroed, may_fail: true }, Empty).owning(FREED);
    table.add("malloc", block(false).sized(&[0]));
    table.add("aligned_alloc", block(false).sized(&[1]));
    table.add("calloc", block(true).sized(&[0, 1]));
    table.add("realloc", plain(Reallocate, Copy).sized(&[1]).owning(FREED));
    table.add("posix_memalign", plain(AllocateInto, Nothing).writing(&[0], Facets::POINTERS).sized(&[2]).owning(FREED));
    table.add("strdup strndup", inert().owning(FREED));
    // What is released is never read again, but who releases it is reported.
    table.add("free", plain(Other, Nothing).owning(Memory::Frees));
    table.add("munmap freeaddrinfo", inert().owning(Memory::Closes));
    table.add("memcpy memmove __memcpy_chk __memmove_chk", plain(CopyMemory, First).writing(&[0], Facets::CONTENTS));
    table.add("memset __memset_chk", plain(FillMemory, First).writing(&[0], Facets::CONTENTS));
    table.add("bzero explicit_bzero", inert().writing(&[0], Facets::CONTENTS).unlinked());
}

fn strings(table: &mut Table) {
    table.add("strcmp", pure(CompareStrings));
    table.add("strncmp memcmp bcmp", pure(CompareBytes));
    table.add("strlen", pure(StringLength));
    table.add("strcasecmp strncasecmp atoi atol atoll atof", pure(ReadText));
    table.add("strchr strrchr strstr strpbrk memchr", pure(Find).yielding(First));
    table.add("Rf_strchr Rf_strrchr", pure(Find).yielding(First).of_r());
    let writer = inert().writing(&[0], Facets::NUMBERS);
    table.add("strcpy __strcpy_chk", writer.doing(CopyString).yielding(First));
    table.add("strcat __strcat_chk", writer.doing(AppendString).yielding(First));
    table.add("strncat stpcpy", writer.yielding(First));
    let padded = writer.spanning(&[Given(2)], 1, &[Packed(0, Given(2), Fixed(1))]);
    table.add("strncpy __strncpy_chk", padded.doing(CopyPrefix).yielding(First));
    table.add("strftime", writer);
    table.add("strtok", inert().writing(&[0], Facets::NUMBERS).yielding(Any).with(Effects::READS_STATE));
    let parser = pure(ParseNumber).writing(&[1], Facets::POINTERS).yielding(Any);
    table.add("strtol strtoul strtoll strtoull strtod strtof strtold strtoimax strtoumax", parser);
    table.add("R_strtod", parser.of_r());

    table.add("sprintf vsprintf", writer.formatting(1));
    table.add("snprintf vsnprintf", writer.formatting(2));
    table.add("__sprintf_chk __vsprintf_chk", writer.formatting(3));
    table.add("__snprintf_chk __vsnprintf_chk", writer.formatting(4));
    table.add("printf vprintf", inert().formatting(0));
    table.add("fprintf vfprintf __printf_chk", inert().formatting(1));
    table.add("__fprintf_chk", inert().formatting(2));
    table.add("gettext", pure(Gettext(&[0])));
    table.add("dgettext dcgettext", pure(Gettext(&[1])));
    table.add("ngettext", pure(Gettext(&[0, 1])));
    table.add("dngettext dcngettext", pure(Gettext(&[1, 2])));
}

fn streams(table: &mut Table) {
    let opened = |closer| pure(Open).owning(Memory::Until(closer));
    table.add("fopen fopen64 freopen fdopen", opened("fclose"));
    table.add("R_fopen RC_fopen", opened("fclose").of_r());
    table.add("tmpfile", inert().owning(Memory::Until("fclose")));
    table.add("popen", opened("pclose"));
    table.add("R_popen", opened("pclose").of_r());
    table.add("opendir", opened("closedir"));
    table.add("gzopen", opened("gzclose"));
    table.add("open open64", pure(Open));
    table.add("fclose pclose closedir gzclose", plain(Other, Nothing).owning(Memory::Closes));

    let from = |stream| pure(Read { stream, buffer: None, sizes: &[] });
    let into = |stream, buffer, sizes, facets| {
        pure(Read { stream, buffer: Some(buffer), sizes }).writing(&[buffer], facets).unlinked()
    };
    table.add("getchar getwchar", from(None));
    table.add("getc fgetc _IO_getc getwc fgetwc getw readdir gzgetc", from(Some(0)));
    table.add("gets", into(None, 0, &[], Facets::NUMBERS).yielding(First));
    table.add("fgets", into(Some(2), 0, &[1], Facets::NUMBERS).yielding(First));
    table.add("fread", into(Some(3), 0, &[1, 2], Facets::CONTENTS));
    table.add("read pread recv gzread", into(Some(0), 1, &[2], Facets::NUMBERS));
    table.add("gzgets", into(Some(0), 1, &[2], Facets::NUMBERS).yielding(Any));
    table.add("getline", pure(ReadLine { stream: 2 }).writing(&[0, 1], Facets::CONTENTS).deeply());
    table.add("getdelim", pure(ReadLine { stream: 3 }).writing(&[0, 1], Facets::CONTENTS).deeply());
    let scanner = |format, is_stream| pure(Scan { format, is_stream }).writing_any(Facets::NUMBERS);
    table.add("scanf", scanner(0, true));
    table.add("fscanf", scanner(1, true));
    table.add("sscanf", scanner(1, false));
    table.add("fseek fseeko fsetpos rewind lseek", pure(Seek(0)));
    table.add("ungetc", pure(Seek(1)));
}

/// Each also goes by the `f` or `l` of its other precisions.
fn mathematics(table: &mut Table) {
    table.add("fmax", pure(Extreme(Op::Max)));
    table.add("fmin", pure(Extreme(Op::Min)));
    table.add("isnan __isnan", pure(IsMissing));
    table.add("finite", pure(IsFinite));
    table.add("omp_get_thread_num omp_in_parallel", pure(ThreadQuery));
    table.add("abs labs llabs", pure(Magnitude));
    table.add("floor", pure(Rounding(Op::Floor)));
    table.add("ceil", pure(Rounding(Op::Ceiling)));
    table.add("trunc", pure(Rounding(Op::Trunc)));
    table.add("sqrt", pure(Rounding(Op::Sqrt)));
    table.add(
        "acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh erf erfc exp exp2 expm1 fabs fdim fma fmod \
         hypot ldexp lgamma log log10 log1p log2 logb nearbyint nextafter pow remainder rint round scalbn sin sinh \
         tan tanh tgamma",
        pure(Arithmetic),
    );
}

pub(super) fn is_math(facts: &Facts) -> bool {
    matches!(facts.operation, Arithmetic | Rounding(_) | Extreme(_))
}
