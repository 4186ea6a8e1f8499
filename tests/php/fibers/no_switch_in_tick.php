<?php
function attempt(callable $switch) {
    try { $switch(); } catch (FiberError $error) { echo $error->getMessage(), "\n"; }
}
$waiting = new Fiber(function () { Fiber::suspend(); echo "resumed\n"; });
$waiting->start();
register_tick_function(function () use ($waiting) {
    attempt(fn() => Fiber::suspend());
    attempt(fn() => $waiting->resume());
    attempt(fn() => $waiting->throw(new Exception));
    attempt(fn() => new Fiber(fn() => 1)->start());
});
function ticking() { declare(ticks=1) echo "statement\n"; }
ticking();
new Fiber(ticking(...))->start();
$waiting->resume();
