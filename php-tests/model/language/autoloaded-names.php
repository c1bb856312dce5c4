<?php

// A name that the compiler did not intern is counted while the autoloader has it.
spl_autoload_register(function ($name) {
    eval($name[0] === 'H' ? "interface $name {}" : "class $name { const SIZE = 3; }");
});

function sized($size = lower::SIZE)
{
    return $size;
}

class Crate extends Box implements HasLid
{
}

echo sized();
