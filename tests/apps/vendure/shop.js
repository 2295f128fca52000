// A Vendure shop. `node shop.js create` makes its tables, and `node shop.js serve PORT` runs it.
const vendure = require('@vendure/core');
const { populateInitialData } = require('@vendure/core/cli');

const [command, port] = process.argv.slice(2);
const { host, port: databasePort, user, password, dbname } = JSON.parse(process.env.APP_DATABASE);

// Stands for a sign-in through another service, which vouches for the fields of its input.
class Provider {
    name = 'google';
    defineInputType() {
        return require('graphql').parse(
            'input GoogleInput { sub: String!, emailAddress: String!, firstName: String!, lastName: String! }',
        );
    }
    init(injector) {
        this.accounts = injector.get(vendure.ExternalAuthenticationService);
    }
    async authenticate(context, { sub, ...person }) {
        const account = { ...person, strategy: this.name, externalIdentifier: sub, verified: true };
        return (
            (await this.accounts.findCustomerUser(context, this.name, sub)) ??
            this.accounts.createCustomerAndUser(context, account)
        );
    }
}

const config = {
    apiOptions: { hostname: '127.0.0.1', port: Number(port ?? 0) },
    authOptions: {
        tokenMethod: 'cookie',
        cookieOptions: { secret: 'only for tests' },
        superadminCredentials: { identifier: 'superadmin', password: 'only for tests' },
        shopAuthenticationStrategy: [new vendure.NativeAuthenticationStrategy(), new Provider()],
    },
    dbConnectionOptions: {
        type: 'postgres',
        host,
        port: Number(databasePort),
        username: user,
        password,
        database: dbname,
        synchronize: command === 'create',
    },
    paymentOptions: { paymentMethodHandlers: [vendure.dummyPaymentHandler] },
    customFields: {
        Customer: [{ name: 'birthday', type: 'datetime' }],
        Order: [{ name: 'giftMessage', type: 'string' }],
    },
    plugins: [vendure.DefaultJobQueuePlugin, vendure.DefaultSearchPlugin],
};

async function main() {
    const app = await vendure.bootstrap(config);
    if (command === 'serve') return app.get(vendure.JobQueueService).start();
    await populateInitialData(app, {
        defaultLanguage: 'en',
        defaultZone: 'Americas',
        countries: [{ code: 'US', name: 'United States', zone: 'Americas' }],
        taxRates: [{ name: 'Standard Tax', percentage: 10 }],
        shippingMethods: [{ name: 'Standard Shipping', price: 500 }],
        paymentMethods: [
            {
                name: 'Credit Card',
                handler: { code: 'dummy-payment-handler', arguments: [{ name: 'automaticSettle', value: 'true' }] },
            },
        ],
        collections: [],
    });
    await app.close();
}

main();
