import java.io.FileInputStream;
import java.net.URI;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Gets a URL, trusting the certificate in SSL_CERT_FILE. */
class Fetch {
	public static void main(String[] args) throws Exception {
		KeyStore store = KeyStore.getInstance("PKCS12");
		TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
		SSLContext context = SSLContext.getInstance("TLS");

		store.load(null, null);
		store.setCertificateEntry("far",
		    CertificateFactory.getInstance("X.509").generateCertificate(
			new FileInputStream(System.getenv("SSL_CERT_FILE"))));
		trust.init(store);
		context.init(null, trust.getTrustManagers(), null);
		HttpsURLConnection.setDefaultSSLSocketFactory(
		    context.getSocketFactory());
		URI.create(args[0]).toURL().openStream().transferTo(System.out);
	}
}
