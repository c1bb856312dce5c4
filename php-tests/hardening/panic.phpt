--TEST--
A panic becomes an exception, wherever the call is made, and the functions go on working
--INI--
zvalscope.trace_copies=1
--ENV--
RUST_BACKTRACE=0
--FILE--
<?php
function panic(string $where): void
{
    try {
        ZvalScope\main(['zvalscope', 'panic']);
    } catch (Throwable $error) {
        echo "$where: ", $error::class, ': ', $error->getMessage(), "\n";
    }
}

panic('script');
ZvalScope\trace_copies(fn () => panic('trace'));
(new Fiber(fn () => panic('fiber')))->start();
register_shutdown_function(function () {
    panic('shutdown');
    $list = range(1, 3);
    echo ZvalScope\refcount($list), ' ', ZvalScope\holders($list)[0]->length > 0 ? 'held' : 'lost', "\n";
});
?>
--EXPECTF--
%Apanicked at%A
script: ZvalScope\Exception: internal error in zvalscope: asked for
%Apanicked at%A
trace: ZvalScope\Exception: internal error in zvalscope: asked for
%Apanicked at%A
fiber: ZvalScope\Exception: internal error in zvalscope: asked for
%Apanicked at%A
shutdown: ZvalScope\Exception: internal error in zvalscope: asked for
1 held
