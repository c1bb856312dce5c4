<?php

class Witness
{
    public function __destruct()
    {
        echo "gone\n";
    }
}

function counter()
{
    $count = new Witness();
    static $count;
    return ++$count;
}

echo counter(), counter();
