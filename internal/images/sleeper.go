package images

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// A sleeper is the probe's program for one architecture. It is machine code so that Seatrial can
// make it on any system, with no toolchain. It needs a handler for SIGTERM because the kernel
// drops signals that process 1 does not handle, and a pod would then take its whole grace period.
type sleeper struct {
	arch    string
	machine elf.Machine
	handler []byte // placed first
	main    []byte // follows the handler, and is the entry point
}

var sleepers = []sleeper{{
	arch:    "amd64",
	machine: elf.EM_X86_64,
	handler: []byte{
		0x31, 0xff, // xor edi, edi
		0xb8, 231, 0, 0, 0, // mov eax, 231
		0x0f, 0x05, // syscall: exit_group(0)
	},
	main: []byte{
		0x48, 0x8d, 0x05, 0xf0, 0xff, 0xff, 0xff, // lea rax, [rip-16]: the handler
		0x6a, 0, // push 0: sa_mask
		0x50,             // push rax: sa_restorer, which x86-64 requires and the handler never reaches
		0x68, 0, 0, 0, 4, // push SA_RESTORER: sa_flags
		0x50,              // push rax: sa_handler
		0xbf, 15, 0, 0, 0, // mov edi, SIGTERM
		0x48, 0x89, 0xe6, // mov rsi, rsp
		0x31, 0xd2, // xor edx, edx
		0x41, 0xba, 8, 0, 0, 0, // mov r10d, 8
		0xb8, 13, 0, 0, 0, // mov eax, 13
		0x0f, 0x05, // syscall: rt_sigaction(SIGTERM, rsp, NULL, 8)
		0xb8, 34, 0, 0, 0, // mov eax, 34
		0x0f, 0x05, // syscall: pause()
		0xeb, 0xf7, // jmp back two instructions
	},
}, {
	arch:    "arm64",
	machine: elf.EM_AARCH64,
	handler: words(
		0xd2800000, // mov x0, #0
		0xd2800bc8, // mov x8, #94
		0xd4000001, // svc #0: exit_group(0)
	),
	main: words(
		0x10ffffa9, // adr x9, .-12: the handler
		0xa9bf7fff, // stp xzr, xzr, [sp, #-16]!: sa_restorer, sa_mask
		0xa9bf7fe9, // stp x9, xzr, [sp, #-16]!: sa_handler, sa_flags
		0xd28001e0, // mov x0, #SIGTERM
		0x910003e1, // mov x1, sp
		0xd2800002, // mov x2, #0
		0xd2800103, // mov x3, #8
		0xd28010c8, // mov x8, #134
		0xd4000001, // svc #0: rt_sigaction(SIGTERM, sp, NULL, 8)
		0xd2800001, // mov x1, #0
		0xd2800003, // mov x3, #0
		0xd2800928, // mov x8, #73
		0xd2800000, // mov x0, #0
		0xd4000001, // svc #0: ppoll(NULL, 0, NULL, NULL), since arm64 has no pause
		0x17fffffe, // b back two instructions
	),
}}

func words(instructions ...uint32) []byte {
	var code []byte
	for _, i := range instructions {
		code = binary.LittleEndian.AppendUint32(code, i)
	}
	return code
}

// executable wraps the code in a static ELF file that is mapped whole, as one segment.
func (s sleeper) executable() ([]byte, error) {
	const (
		base        = 0x400000
		headerSize  = 64
		segmentSize = 56
		codeOffset  = headerSize + segmentSize
	)
	size := uint64(codeOffset + len(s.handler) + len(s.main))
	headers, err := binary.Append(nil, binary.LittleEndian, struct {
		File    elf.Header64
		Segment elf.Prog64
	}{elf.Header64{
		Ident:     [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:      uint16(elf.ET_EXEC),
		Machine:   uint16(s.machine),
		Version:   uint32(elf.EV_CURRENT),
		Entry:     uint64(base + codeOffset + len(s.handler)),
		Phoff:     headerSize,
		Ehsize:    headerSize,
		Phentsize: segmentSize,
		Phnum:     1,
	}, elf.Prog64{
		Type:   uint32(elf.PT_LOAD),
		Flags:  uint32(elf.PF_R | elf.PF_X),
		Vaddr:  base,
		Paddr:  base,
		Filesz: size,
		Memsz:  size,
		Align:  64 << 10, // the largest page size of arm64
	}})
	return slices.Concat(headers, s.handler, s.main), err
}
