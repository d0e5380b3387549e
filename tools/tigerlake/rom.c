/*
 * A ROM that runs one static Linux program, in ring 0. Reads, writes and the exit go to the host
 * over the serial port, as a call's number, its descriptor and its length.
 */

#include <elf.h>
#include <stdint.h>
#include <sys/syscall.h>

#define IMAGE ((const uint8_t *)0xFFE00000) /* the start of the ROM */
#define STACK ((uint64_t *)0x6000000)
#define SERIAL 0x3F8

static uint64_t program_break = 0, mapped = 0;

/* From reset to long mode, with the first and fourth GiB mapped, and all vector registers on. */
__asm__(".section .reset, \"ax\"\n.code16\n ljmp $0xF000, $0\n .fill 11\n"
        ".section .start, \"ax\"\n"
        "start: movl $0x2003, 0x1000; movl $0x83, 0x2000; movl $0xC0000083, 0x2018\n"
        "mov $0x40620, %eax; mov %eax, %cr4; mov $0x1000, %eax; mov %eax, %cr3\n"
        "mov $0xC0000080, %ecx; mov $0x101, %eax; xor %edx, %edx; wrmsr\n"
        "lgdtl %cs:descriptors - start; mov $0x80000023, %eax; mov %eax, %cr0; ljmpl $8, $2f\n"
        "descriptors: .word 15; .long descriptors; .word 0; .quad 0x00209B0000000000\n"
        ".code64\n"
        "2: xor %ecx, %ecx; mov $0xE7, %eax; xsetbv\n"
        "mov $0xC0000082, %ecx; mov $entry, %eax; wrmsr\n"
        "mov $0x9000, %esp; call load; mov $0x6000000, %esp; xor %edx, %edx; jmp *%rax\n"
        "entry: mov %rsp, 0x9000; mov $0x9000, %esp\n"
        ".irp r, rcx, rdi, rsi, rdx, r8, r9, r10, r11; push %\\r; .endr\n"
        "mov %rax, %rcx; call serve\n"
        ".irp r, r11, r10, r9, r8, rdx, rsi, rdi, rcx; pop %\\r; .endr\n"
        "mov 0x9000, %rsp; jmp *%rcx\n.text");

static void out(uint16_t port, uint8_t byte)
{
    __asm__ volatile("outb %0, %1" : : "a"(byte), "d"(port));
}

static uint8_t in(uint16_t port)
{
    uint8_t byte;
    __asm__ volatile("inb %1, %0" : "=a"(byte) : "d"(port));
    return byte;
}

static void send(const void *data, uint64_t length)
{
    for (uint64_t i = 0; i < length; i++) {
        while (!(in(SERIAL + 5) & 0x20)) {
        }
        out(SERIAL, ((const uint8_t *)data)[i]);
    }
}

static void receive(void *data, uint64_t length)
{
    for (uint64_t i = 0; i < length; i++) {
        while (!(in(SERIAL + 5) & 1)) {
        }
        ((uint8_t *)data)[i] = in(SERIAL);
    }
}

/* Returns the program's entry point. */
uint64_t load(void)
{
    const Elf64_Ehdr *header = (const void *)IMAGE;
    const Elf64_Phdr *segments = (const void *)(IMAGE + header->e_phoff);
    const uint64_t base = header->e_type == ET_DYN ? 0x400000 : 0;
    for (const Elf64_Phdr *s = segments; s < segments + header->e_phnum; s++) {
        for (uint64_t i = 0; s->p_type == PT_LOAD && i < s->p_filesz; i++) {
            ((volatile uint8_t *)base)[s->p_vaddr + i] = IMAGE[s->p_offset + i];
        }
    }
    const uint64_t arguments[] = {
        1, (uint64_t) "program", 0, 0, AT_PHDR, 0x400000 + header->e_phoff, AT_PHNUM,
        header->e_phnum, AT_PAGESZ, 4096, AT_RANDOM, (uint64_t)IMAGE, AT_NULL,
    };
    for (unsigned i = 0; i < sizeof arguments / 8; i++) {
        STACK[i] = arguments[i];
    }
    program_break = 0x5000000;
    mapped = 0x7000000;
    /* Eight bits a character at the highest rate, with queues. */
    out(SERIAL + 3, 0x80), out(SERIAL, 1), out(SERIAL + 1, 0), out(SERIAL + 3, 3), out(SERIAL + 2, 1);
    return base + header->e_entry;
}

int64_t serve(uint64_t first, uint64_t second, uint64_t third, uint64_t number)
{
    uint32_t request[] = {number, first, third};
    if (number == SYS_write && first > 2) {
        return -9; /* EBADF */
    }
    switch (number) {
    case SYS_read:
        send(request, sizeof request);
        receive(&request[2], 4);
        receive((void *)second, request[2]);
        return request[2];
    case SYS_write:
    case SYS_exit_group:
        send(request, sizeof request);
        send((void *)second, third);
        return third;
    case SYS_brk:
        return program_break = first ? first : program_break;
    case SYS_mmap:
        first = mapped;
        mapped += (second + 4095) & -4096;
        return first;
    case SYS_arch_prctl:
        __asm__ volatile("wrmsr" : : "c"(0xC0000100), "a"(second), "d"(0));
        return 0;
    case SYS_clock_gettime:
        ((uint64_t *)second)[0] = 0;
        ((uint64_t *)second)[1] = __builtin_ia32_rdtsc();
        return 0;
    case SYS_mprotect:
    case SYS_poll:
    case SYS_rt_sigaction:
        return 0;
    default:
        return -38; /* ENOSYS */
    }
}
