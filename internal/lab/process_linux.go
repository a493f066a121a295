package lab

import "syscall"

// childAttributes keep Ctrl-C from reaching a child before the lab is ready to
// end it, and end the child if the lab is killed.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
