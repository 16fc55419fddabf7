# The three examples in plain C. `make` builds and runs them.
MUMFORD ?= mumford
PYTHON ?= python3
CFLAGS ?= -O2
BUILD ?= build
PRIMES ?= 1000 1500

.PHONY: all kummer ecdh orders
all: kummer ecdh orders

kummer: $(BUILD)/kummer
	$<

ecdh: $(BUILD)/ecdh
	$<

orders: $(BUILD)/orders
	$(PYTHON) orders/compare.py $< $(PRIMES)

$(BUILD)/gs.c:
	$(MUMFORD) generate gaudry-schost -o $(BUILD) --prefix gs --static \
	    --only generator,to_kummer,kummer_mul,kummer_equal,kummer_encode,kummer_decode

$(BUILD)/p256.c:
	$(MUMFORD) generate P-256 -o $(BUILD) --prefix p256 --static \
	    --only generator,mul,compress,decompress

$(BUILD)/jac.c:
	$(MUMFORD) generate --bits 32 --genus 2 -o $(BUILD) --prefix jac --static \
	    --only equal,dbl,from_seed,lift_x,neg,mul_vartime,add_batch,mul_batch_vartime

$(BUILD)/kummer: kummer/dh.c $(BUILD)/gs.c
	$(CC) $(CFLAGS) -I$(BUILD) $< -o $@

$(BUILD)/ecdh: ecdh/ecdh.c $(BUILD)/p256.c
	$(CC) $(CFLAGS) -I$(BUILD) $< -o $@ -lcrypto

$(BUILD)/orders: orders/orders.c $(BUILD)/jac.c
	$(CC) $(CFLAGS) -I$(BUILD) $< -o $@ -lm
