<?php

// Whether the object has an extra hold inside each of these depends on the version.
class Ledger
{
    public $rows = [];

    public function __clone()
    {
        $this->rows[] = 'copied';
    }

    public function __unset($name)
    {
        $this->rows[] = $name;
    }

    public function __isset($name)
    {
        return $name === 'total';
    }
}

$first = new Ledger();
$second = clone $first;
unset($second->{'tot' . count($second->rows)});
var_dump(isset($second->{'to' . count($second->rows)}));
