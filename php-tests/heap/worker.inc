<?php

// A Symfony Messenger worker with a leak. Usage: worker.inc [FOLDER FOR SNAPSHOTS]

namespace App;

use Symfony\Component\EventDispatcher\EventDispatcher;
use Symfony\Component\Messenger\{Envelope, MessageBus, Worker};
use Symfony\Component\Messenger\Event\{WorkerMessageHandledEvent, WorkerStoppedEvent};
use Symfony\Component\Messenger\Handler\HandlersLocator;
use Symfony\Component\Messenger\Middleware\HandleMessageMiddleware;
use Symfony\Component\Messenger\Transport\Receiver\ReceiverInterface;

set_include_path('/usr/share/php');
require 'Symfony/Component/Messenger/autoload.php';
require 'Symfony/Component/EventDispatcher/autoload.php';

final class SendInvoice
{
    public function __construct(public int $number) {}
}

final class Invoice
{
    public array $lines = [];
    public string $pdf = '';
}

final class InvoiceLine
{
    public function __construct(public Invoice $invoice, public string $text) {}
}

final class Mailer
{
    public function __construct(private Invoice $invoice, EventDispatcher $events)
    {
        $events->addListener(WorkerStoppedEvent::class, function (): void {
            fflush(STDOUT);
        });
    }
}

final class Queue implements ReceiverInterface
{
    private int $sent = 0;

    public function get(): iterable { return [new Envelope(new SendInvoice(++$this->sent))]; }
    public function ack(Envelope $envelope): void {}
    public function reject(Envelope $envelope): void {}
}

function run(?string $folder): void
{
    $events = new EventDispatcher();
    $handler = function (SendInvoice $message) use ($events): void {
        $invoice = new Invoice();
        for ($line = 1; $line <= 5; $line++) {
            $invoice->lines[] = new InvoiceLine($invoice, "Item $line of invoice $message->number");
        }
        $invoice->pdf = str_repeat('%PDF', 2000);
        new Mailer($invoice, $events);
    };
    $bus = new MessageBus([new HandleMessageMiddleware(new HandlersLocator([SendInvoice::class => [$handler]]))]);
    $worker = new Worker(['invoices' => new Queue()], $bus, $events);

    if ($folder !== null) {
        $events->addListener(WorkerMessageHandledEvent::class, function () use ($folder, $worker): void {
            static $handled = 0;
            if (in_array(++$handled, [100, 600])) {
                \ZvalScope\snapshot()->save("$folder/$handled.heapsnapshot");
            }
            if ($handled === 600) {
                $worker->stop();
            }
        });
    }
    $worker->run(['sleep' => 0]);
}

run($argv[1] ?? null);
