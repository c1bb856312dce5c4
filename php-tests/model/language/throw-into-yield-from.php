<?php

// The array of a `yield from` is released inside the generator's frame, which a trace shows.
class Tracer
{
    public function __destruct()
    {
        debug_print_backtrace();
    }
}

function items()
{
    yield from ['first', new Tracer()];
}

try {
    items()->throw(new Exception('stop'));
} catch (Exception $exception) {
    echo "stopped\n";
}
