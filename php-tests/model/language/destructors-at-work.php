<?php

class SelfCutting
{
    public $name = 'kept until the second run';
    public $self;

    public function __destruct()
    {
        $this->self = null;
        echo "cut\n";
    }
}

class Catching
{
    public function __destruct()
    {
        try {
            throw new Exception();
        } catch (Exception) {
            echo "caught inside\n";
        }
    }
}

function fail()
{
    throw new Exception();
}

for ($i = 0; $i < 2; $i++) {
    $object = new SelfCutting();
    $object->self = $object;
}
unset($object);
gc_collect_cycles();

try {
    $list = [range(1, 3)] + ([new Catching()] + fail());
} catch (Exception) {
    echo "caught outside\n";
}
