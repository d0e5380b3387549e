OPGEN ?= opgen
BUILD ?= build
CFLAGS ?= -O2 -Wall -Wextra
PROGRAMS := $(addprefix $(BUILD)/,p256 k233 x25519 x448 ed25519)

all: $(PROGRAMS)

$(BUILD)/ecc/opgen.lock: opgen.toml
	mkdir -p $(@D)
	cp $< $(@D)
	$(OPGEN) vendor $(@D)
	touch $@

$(BUILD)/p256 $(BUILD)/k233: weierstrass.c
$(BUILD)/x25519 $(BUILD)/x448: xdh.c
$(BUILD)/ed25519: ed25519.c
$(BUILD)/x25519: CPPFLAGS += -DBASE_POINT=9
$(BUILD)/x448: CPPFLAGS += -DBASE_POINT=5

# CURVE(name) is the vendored code's name, with its prefix.
$(PROGRAMS): $(BUILD)/ecc/opgen.lock arguments.h
	$(CC) $(CFLAGS) $(CPPFLAGS) -include $(BUILD)/ecc/$(@F).h '-DCURVE(name)=$(@F)_##name' \
	    $(filter %.c,$^) $(BUILD)/ecc/$(@F).c -lcrypto -o $@
