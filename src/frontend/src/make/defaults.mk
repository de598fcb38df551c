# What make knows before it reads any makefile.
MAKE = make
AR = ar
CC = cc
CXX = c++
FC = f77
RM = rm -f
COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS) -c
COMPILE.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) -c
COMPILE.cpp = $(COMPILE.cc)
@D = $(patsubst %/,%,$(dir $@))
@F = $(notdir $@)
<D = $(patsubst %/,%,$(dir $<))
<F = $(notdir $<)
.c.o .s.o .S.o .m.o:
	$(COMPILE.c) -o $@ $<
.cc.o .cpp.o .C.o:
	$(COMPILE.cc) -o $@ $<
.f.o .F.o .f90.o .f95.o:
	$(FC) -c -o $@ $<
