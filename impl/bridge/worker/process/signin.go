package process

import (
	"context"
	"os"
	"syscall"
	"time"
)

// A CLI renews its sign-in by spending a refresh token, which works only once. If the CLI is ended before it has saved
// the new token, its user is signed out everywhere. Neither CLI waits long enough after SIGTERM or the end of its
// input, so we wait before we end one.
const (
	// SignInGrace is the longest that we wait. It is above the time after which the CLIs give the request up.
	SignInGrace = 45 * time.Second
	// lockLifetime is the age at which a lock is taken for one that a crash left. Its holder touches it every 5 seconds.
	lockLifetime = 20 * time.Second
	lockPoll     = 10 * time.Millisecond
)

func isLocked(lock string) bool {
	if lock == "" {
		return false
	}
	info, err := os.Lstat(lock)
	return err == nil && time.Since(info.ModTime()) < lockLifetime
}

// killUnlessLocked kills a process group and reports true, unless the lock is held. It freezes the group first, so
// that no renewal can begin between the look at the lock and the kill.
func killUnlessLocked(group int, lock string) bool {
	if isLocked(lock) {
		return false
	}
	_ = syscall.Kill(-group, syscall.SIGSTOP)
	if isLocked(lock) {
		_ = syscall.Kill(-group, syscall.SIGCONT)
		return false
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
	return true
}

// BeforeEnd is for a CLI that has no SignInLock, but can be asked. The function must return once the CLI is not
// renewing its sign-in, or the context has ended. It is called once, before the process is killed or asked to finish.
func (p *Process) BeforeEnd(awaitSignIn func(context.Context)) { p.beforeEnd.Store(&awaitSignIn) }

// awaitSignIn returns when the CLI is not renewing its sign-in, has exited, or has used up the context's time.
func (p *Process) awaitSignIn(ctx context.Context) {
	if ask := p.beforeEnd.Load(); ask != nil {
		p.asked.Do(func() { (*ask)(ctx) })
	}
	for isLocked(p.signInLock) && p.Alive() && ctx.Err() == nil {
		time.Sleep(lockPoll)
	}
}

// tryKill reports whether the process has been killed or had already exited.
func (p *Process) tryKill() bool {
	// After its exit, the process's id may be another's.
	return !p.Alive() || killUnlessLocked(p.PID(), p.signInLock)
}

// killWhenSafe waits for any renewal of the sign-in, and then kills the process.
func (p *Process) killWhenSafe() {
	defer close(p.killed)
	ctx, cancel := context.WithTimeout(context.Background(), SignInGrace)
	defer cancel()
	for ctx.Err() == nil {
		p.awaitSignIn(ctx)
		if p.tryKill() {
			return
		}
	}
	_ = syscall.Kill(-p.PID(), syscall.SIGKILL)
}
