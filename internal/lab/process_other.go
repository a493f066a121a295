//go:build !linux

package lab

import "syscall"

// childAttributes keep Ctrl-C from reaching a child before the lab is ready to end it.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
