#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

void R_init_sextant_extendr(DllInfo *dll);
void register_extendr_panic_hook(void);

/* R calls this on loading; the reference also pulls the Rust library into the shared object. */
attribute_visible void R_init_sextant(DllInfo *dll)
{
    register_extendr_panic_hook();
    R_init_sextant_extendr(dll);
}
